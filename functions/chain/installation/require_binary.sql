create or replace function chain.require_binary(p_version text)
returns void
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    -- Raise this in a release whose functions the release before it can no longer call.
    c_oldest_binary constant text := '0.1.0';
    v_version int[] := string_to_array(p_version, '.')::int[];
    v_migrated_by text := (select migrated_by from chain.installation);
begin
    if v_version < string_to_array(c_oldest_binary, '.')::int[] then
        raise exception 'this schema needs lazaretto % or newer, and this is %', c_oldest_binary, p_version
            using errcode = 'LZ900', hint = format('Install lazaretto %s.', v_migrated_by);
    elsif v_version > string_to_array(v_migrated_by, '.')::int[] then
        raise exception 'the schema is that of lazaretto %, and this is %', v_migrated_by, p_version
            using errcode = 'LZ900', hint = 'Run `lazaretto migrate`.';
    end if;
end;
$$;

comment on function chain.require_binary(text) is
'Refuses a binary that is newer than the schema, or older than the oldest that the schema supports.';
