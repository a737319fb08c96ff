-- Replacing a trigger switches it on, so whatever is still off after the triggers files have run is no longer in them.
-- No other session sees this. It comes late, because it keeps writers out of these tables until the commit.
do $$
declare
    v_table regclass;
begin
    for v_table in
        select oid from pg_class
        where relkind = 'r' and relnamespace in (to_regnamespace('chain'), to_regnamespace('quarantine'))
            and oid in (select tgrelid from pg_trigger where not tgisinternal)
        order by relnamespace::regnamespace::text, relname
    loop
        execute format('alter table %s disable trigger user', v_table);
    end loop;
end;
$$;
