-- Every function and view file ends in a COMMENT, so whatever has none after the files have run has lost its file.
do $$
declare
    v_object text;
begin
    for v_object in
        select 'function ' || oid::regprocedure from pg_proc
        where pronamespace in (to_regnamespace('chain'), to_regnamespace('quarantine'))
            and pg_has_role(proowner, 'usage')
        union all
        select 'view ' || oid::regclass from pg_class
        where relkind = 'v' and relnamespace in (to_regnamespace('chain'), to_regnamespace('quarantine'))
            and pg_has_role(relowner, 'usage')
    loop
        execute format('comment on %s is null', v_object);
    end loop;
end;
$$;
