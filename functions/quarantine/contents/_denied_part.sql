create or replace function quarantine._denied_part(
    p_pass quarantine.pass,
    p_denied text[]
)
returns text
language plpgsql
immutable
as $$
begin
    if p_denied = '{}' then
        return null;
    end if;
    return (
        select path from jsonb_populate_recordset(null::quarantine.seen_part, p_pass.parts)
        where listed and quarantine._type_denied(media_type, p_pass.type_names, '{}', p_denied)
        limit 1
    );
end;
$$;

comment on function quarantine._denied_part is
'The path of the first part whose type is on the deny list, or null.';
