-- Drops what has lost its file, and takes back every right, so that the grants files are the whole truth.
do $$
declare
    v_schemas oid[] := array_remove(array[to_regnamespace('chain'), to_regnamespace('quarantine')]::oid[], null);
    v_object text;
    v_schema regnamespace;
    v_grantee text;
begin
    for v_object in
        select format('trigger if exists %I on %s', tgname, tgrelid::regclass) from pg_trigger
        where not tgisinternal and tgenabled = 'D'
            and tgrelid in (select oid from pg_class where relnamespace = any(v_schemas))
        union all
        select 'view if exists ' || oid::regclass from pg_class
        where relkind = 'v' and relnamespace = any(v_schemas) and obj_description(oid, 'pg_class') is null
        union all
        select 'function if exists ' || oid::regprocedure from pg_proc
        where pronamespace = any(v_schemas) and obj_description(oid, 'pg_proc') is null
    loop
        execute format('drop %s cascade', v_object);
    end loop;

    for v_grantee in
        select 'public'
        union
        select granted.grantee::regrole::text
        from (
            select proacl from pg_proc where pronamespace = any(v_schemas)
            union all
            select relacl from pg_class where relnamespace = any(v_schemas)
            union all
            select attacl from pg_attribute join pg_class on oid = attrelid where relnamespace = any(v_schemas)
            union all
            select nspacl from pg_namespace where oid = any(v_schemas)
        ) as objects (acl)
        cross join aclexplode(objects.acl) as granted
        where granted.grantee not in (0, quote_ident(current_user)::regrole::oid)
    loop
        foreach v_schema in array v_schemas loop
            execute format('revoke all on all functions in schema %s from %s cascade', v_schema, v_grantee);
            execute format('revoke all on all tables in schema %s from %s cascade', v_schema, v_grantee);
            execute format('revoke all on all sequences in schema %s from %s cascade', v_schema, v_grantee);
            execute format('revoke all on schema %s from %s cascade', v_schema, v_grantee);
        end loop;
    end loop;
end;
$$;
