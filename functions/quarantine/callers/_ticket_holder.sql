create or replace function quarantine._ticket_holder(
    p_secret_sha256 bytea,
    p_allowed boolean
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_ticket quarantine.tickets;
begin
    select tickets.* into v_ticket
    from quarantine.tickets
    join quarantine.api_keys on api_keys.id = tickets.key_id and api_keys.revoked_at is null
    where tickets.secret_sha256 = p_secret_sha256;

    if not found then
        raise exception 'the API key is unknown or revoked'
            using errcode = 'LZ001', hint = 'An operator makes keys with `lazaretto keys create`.';
    elsif v_ticket.expires_at <= now() then
        raise exception 'the upload ticket has expired' using errcode = 'LZ040', hint = 'Ask for a new one.';
    elsif not p_allowed then
        raise exception 'an upload ticket can only upload, and follow its own files'
            using errcode = 'LZ002', hint = 'Use an API key, and no actor token beside a ticket.';
    end if;
    return (
        v_ticket.tenant, 'ticket:' || v_ticket.id, v_ticket.actor, false, '{}'::text[], null::text[], v_ticket.id
    );
end;
$$;

comment on function quarantine._ticket_holder is
'The caller for an upload ticket: its creator, without their roles. Refuses an unknown or expired ticket, and any '
'ticket unless p_allowed.';
