select plan(5);

create temporary view ours as
select
    oid::regprocedure::text as name,
    proname like '\_%' as helper,
    prosecdef,
    proconfig,
    proacl,
    proowner
from pg_proc
where pronamespace::regnamespace::text in ('chain', 'quarantine');

select is_empty(
    $$select name from ours
    where not helper and not (prosecdef and proconfig @> '{"search_path=pg_catalog, pg_temp"}')$$,
    'a callable function is SECURITY DEFINER with a pinned search_path'
);
select is_empty(
    $$select name from ours, aclexplode(proacl) where helper and grantee <> proowner$$,
    'a helper is granted to nobody'
);
select is_empty(
    $$select name from ours where has_function_privilege('public', name, 'execute')$$,
    'PUBLIC may call nothing'
);
select is_empty(
    $$select name from ours where proowner <> 'lazaretto_owner'::regrole$$,
    'the owner role owns every function'
);
select is_empty($$
    select relname, rolname from pg_class, pg_roles
    where relnamespace::regnamespace::text in ('chain', 'quarantine') and relkind in ('r', 'p')
        and rolname like 'lazaretto\_%' and rolname <> 'lazaretto_owner'
        and (has_table_privilege(pg_roles.oid, pg_class.oid, 'delete, truncate, trigger')
            or has_any_column_privilege(pg_roles.oid, pg_class.oid, 'select, insert, update, references'))
$$, 'no role has any right on a table');

select * from finish();
