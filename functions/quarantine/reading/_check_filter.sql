create or replace function quarantine._check_filter(p_filter jsonb)
returns void
language plpgsql
stable
as $$
declare
    v_problem text := case
        when p_filter ->> 'sha256' !~ '^[0-9a-fA-F]{64}$' then 'sha256 is not 64 hexadecimal digits'
        when p_filter ->> 'scan_status' not in ('pending', 'clean', 'infected', 'skipped', 'error')
            then 'scan_status must be pending, clean, infected, skipped or error'
        when p_filter ->> 'review_status' not in ('unreviewed', 'accepted', 'rejected')
            then 'review_status must be unreviewed, accepted or rejected'
        when p_filter ->> 'order' not in ('newest', 'oldest') then 'order must be newest or oldest'
        when p_filter ? 'since' and chain._parse_time(p_filter ->> 'since') is null
            or p_filter ? 'until' and chain._parse_time(p_filter ->> 'until') is null
            then 'since or until is not a time like 2027-01-31T09:30:00Z. In a URL, write + as %2B'
        else (select min(key) || ' is not a filter' from jsonb_object_keys(p_filter - '{
            folder, scan_status, review_status, sha256, name, uploaded_by, since, until, metadata, order
        }'::text[]) as key)
    end;
begin
    if v_problem is not null then
        raise exception 'the parameter %', v_problem using errcode = 'LZ030', hint = 'Correct it, or leave it out.';
    end if;
    perform quarantine._check_metadata(p_filter -> 'metadata');
end;
$$;

comment on function quarantine._check_filter is
'Refuses a filter on files that has an unknown key or an impossible value.';
