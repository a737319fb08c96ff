create or replace function quarantine._require_family(
    p_caller quarantine.caller,
    p_family text
)
returns void
language plpgsql
stable
as $$
begin
    if not exists (select from chain.family_list where family = p_family and application is null) then
        raise exception 'there is no family %', p_family using errcode = 'LC001', hint = 'Check its name.';
    elsif p_family = 'files' and p_caller.folders is not null then
        -- Events name no folder, so they could not be kept inside one.
        raise exception 'an actor who is confined to folders cannot read the events of all files'
            using errcode = 'LC002', hint = 'Ask for the history of one file.';
    end if;
end;
$$;

comment on function quarantine._require_family is
'Refuses a family whose events are not kept here, or that the caller may not read whole.';
