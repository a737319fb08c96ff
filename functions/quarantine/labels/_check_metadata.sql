create or replace function quarantine._check_metadata(p_metadata jsonb)
returns void
language plpgsql
immutable
as $$
declare
    v_problem text;
begin
    if jsonb_typeof(p_metadata) <> 'object' then
        v_problem := 'must be an object';
    elsif octet_length(p_metadata::text) > 4096 or (select count(*) from jsonb_object_keys(p_metadata)) > 20 then
        v_problem := 'may have 20 keys and 4096 bytes';
    else
        select min(case
            when key !~ '^[A-Za-z0-9_.-]{1,64}$' then 'has a key that is not 1 to 64 of A-Z, a-z, 0-9, _, . and -'
            when jsonb_typeof(value) <> 'string' or length(value #>> '{}') not between 1 and 255
                or not quarantine._is_printable(value #>> '{}')
                then format('%s must be text of 1 to 255 characters, none of them a control character', key)
        end)
        into v_problem from jsonb_each(p_metadata);
    end if;
    if v_problem is not null then
        raise exception 'the metadata %', v_problem using errcode = 'LZ017', hint = 'Nothing was changed.';
    end if;
end;
$$;

comment on function quarantine._check_metadata is
'Refuses metadata that is not a few short texts.';
