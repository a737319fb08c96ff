create or replace function quarantine._require_known_settings(
    p_changes jsonb,
    p_settings jsonb
)
returns void
language plpgsql
immutable
as $$
declare
    v_unknown text := (select min(name) from jsonb_object_keys(p_changes) as name where not p_settings ? name);
begin
    if v_unknown is not null then
        raise exception 'there is no setting %', v_unknown using errcode = 'LZ910', hint = format(
            'The settings are %s.',
            (select string_agg(name, ', ' order by name) from jsonb_object_keys(p_settings) as name)
        );
    end if;
end;
$$;

comment on function quarantine._require_known_settings is
'Refuses a change to a setting that does not exist.';
