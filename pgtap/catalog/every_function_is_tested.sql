-- psql runs in a folder somewhere below the repository's root.
\set root `until [ -d pgtap/catalog ] || [ "$PWD" = / ]; do cd ..; done; pwd`
\cd :root
\set tests `grep -hv '^ *--' pgtap/chain/*/*.sql pgtap/quarantine/*/*.sql`

select plan(1);

create temporary table tests as select :'tests' as source;

select is_empty($$
    select name from tests, pg_proc, concat(pronamespace::regnamespace, '.', proname) as name
    where pronamespace::regnamespace::text in ('chain', 'quarantine')
        and exists (select from aclexplode(proacl) where grantee <> proowner)
        and strpos(source, name || '(') = 0
$$, 'some test calls each function that is granted to a role. A call in a fixture does not count');

select * from finish();
