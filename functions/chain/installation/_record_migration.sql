create or replace function chain._record_migration(p_version text)
returns void
language plpgsql
as $$
begin
    update chain.installation
    set migrated_by = p_version
    where string_to_array(migrated_by, '.')::int[] <= string_to_array(p_version, '.')::int[];

    if not found then
        raise exception 'a newer lazaretto than % has migrated this database', p_version
            using errcode = 'LZ900', hint = 'Migrations only go forward. Migrate with the newest binary in use.';
    end if;
end;
$$;

comment on function chain._record_migration(text) is
'Notes which release the schema belongs to, and refuses to go back.';
