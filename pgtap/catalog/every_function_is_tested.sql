select plan(1);

-- psql runs in a folder somewhere below the repository's root.
\set root `until [ -d pgtap/catalog ] || [ "$PWD" = / ]; do cd ..; done; pwd`
\cd :root
\set tests `grep -hv '^ *--' pgtap/chain/*/*.sql pgtap/quarantine/*/*.sql`

select is(
    array(
        select name from pg_proc, concat(pronamespace::regnamespace, '.', proname) as name
        where pronamespace::regnamespace::text in ('chain', 'quarantine')
            and exists (select from aclexplode(proacl) where grantee <> proowner)
            and strpos(:'tests', name || '(') = 0
        order by name
    ),
    '{}', 'some test calls each function that is granted to a role. A call in a fixture does not count'
);

select * from finish();
