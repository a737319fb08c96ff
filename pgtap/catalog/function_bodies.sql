create extension plpgsql_check;

select plan(2);

select is_empty($$
    select p.oid::regprocedure::text, found.lineno, found.message
    from pg_proc as p
    left join lateral (select tgrelid, tgoldtable from pg_trigger where tgfoid = p.oid limit 1) as fired on true
    cross join plpgsql_check_function_tb(
        p.oid, coalesce(fired.tgrelid, 0), fatal_errors => false, oldtable => fired.tgoldtable
    ) as found
    where p.pronamespace::regnamespace::text in ('chain', 'quarantine')
        and p.prolang = (select oid from pg_language where lanname = 'plpgsql')
$$, 'plpgsql_check has nothing to say about any PL/pgSQL function');

select lives_ok($$
    select fmgr_sql_validator(oid) from pg_proc
    where pronamespace::regnamespace::text in ('chain', 'quarantine')
        and prolang = (select oid from pg_language where lanname = 'sql')
$$, 'every SQL function compiles');

select * from finish();
