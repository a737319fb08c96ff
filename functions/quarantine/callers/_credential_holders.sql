create or replace function quarantine._credential_holders(p_credential jsonb)
returns text[]
language plpgsql
as $$
declare
    c_clock_skew_seconds constant int := 5;
    v_link_sha256 bytea := decode(p_credential ->> 'link', 'hex');
    v_expiry jsonb := coalesce(p_credential -> 'claims', p_credential -> 'console') -> 'exp';
    v_caller quarantine.caller;
    v_holders text[];
begin
    if v_link_sha256 is not null then
        select array['tenant:' || api_keys.tenant, 'key:' || api_keys.id, 'link:' || links.id] into v_holders
        from quarantine.links
        join quarantine.api_keys on api_keys.id = links.key_id
        where links.secret_sha256 = v_link_sha256;
        if not found then
            -- open_link raises the error for an unknown link.
            perform quarantine.open_link(v_link_sha256, p_headers_only => true);
        end if;
        return v_holders;
    end if;

    v_caller := quarantine._authorize(p_credential, null, p_or_ticket => true);
    if jsonb_typeof(v_expiry) = 'number' and v_expiry::numeric + c_clock_skew_seconds < extract(epoch from now()) then
        raise exception 'the actor token has expired' using errcode = 'LZ003', hint = 'Try again with a new one.';
    elsif v_caller.ticket_id is null then
        return array['tenant:' || v_caller.tenant, v_caller.submitter];
    end if;
    return (
        select array['tenant:' || tenant, 'key:' || key_id, 'ticket:' || id]
        from quarantine.tickets
        where id = v_caller.ticket_id
    );
end;
$$;

comment on function quarantine._credential_holders is
'Whose limits a credential counts against: its tenant, then its key or the person at the console, then its ticket or '
'link if it is one. Refuses a key, ticket or actor token that is revoked or expired.';
