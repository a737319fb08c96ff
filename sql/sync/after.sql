-- Drops what we installed and has lost its file. Anything else without a file is a DBA's, and stops the migration.
do $$
declare
    v_schemas oid[] := array_remove(array[to_regnamespace('chain'), to_regnamespace('quarantine')]::oid[], null);
    v_found record;
begin
    for v_found in
        with present (kind, name, identity, has_file) as (
            select 'trigger', name, name, tgenabled <> 'D'
            from pg_trigger, format('%I on %s', tgname, tgrelid::regclass) as name
            where not tgisinternal and tgrelid in (select oid from pg_class where relnamespace = any(v_schemas))
            union all
            select 'view', oid::regclass::text, oid::regclass::text,
                obj_description(oid, 'pg_class') is not null and pg_has_role(relowner, 'usage')
            from pg_class where relkind = 'v' and relnamespace = any(v_schemas)
            union all
            select 'function', format('%s.%I', pronamespace::regnamespace, proname), oid::regprocedure::text,
                obj_description(oid, 'pg_proc') is not null and pg_has_role(proowner, 'usage')
            from pg_proc where pronamespace = any(v_schemas)
        ),
        listed as (insert into chain.definitions select kind, name from present where has_file on conflict do nothing),
        unlisted as (
            delete from chain.definitions where (kind, name) not in (select kind, name from present where has_file)
        ),
        -- A function with the name of one that has its file is a DBA's overload.
        without_file as (
            select *, (kind, name) in (table chain.definitions except select kind, name from present where has_file)
                as is_ours
            from present where not has_file
        )
        -- One statement drops several views or functions, whichever way they depend on each other.
        select kind, string_agg(identity, ', ') as identities,
            (select string_agg(kind || ' ' || identity, ', ') from without_file where not is_ours) as not_ours
        from without_file
        group by kind, case when kind = 'trigger' then identity end
        order by kind = 'function'
    loop
        if v_found.not_ours is not null then
            raise exception 'these are in Lazaretto''s schemas, but are not Lazaretto''s: %', v_found.not_ours using
                errcode = '2BP01', hint = 'Drop them, or move functions and views to a schema of your own.';
        end if;
        execute format('drop %s %s', v_found.kind, v_found.identities);
    end loop;
end;
$$;

-- Takes back every right, so that the grants files are the whole truth.
do $$
declare
    v_schemas oid[] := array_remove(array[to_regnamespace('chain'), to_regnamespace('quarantine')]::oid[], null);
    v_schema regnamespace;
    v_grantee text;
begin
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
