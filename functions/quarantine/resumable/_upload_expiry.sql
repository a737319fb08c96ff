create or replace function quarantine._upload_expiry(p_caller quarantine.caller)
returns timestamptz
language sql
stable
as $$
    select least(now() + upload_ttl, (select expires_at from quarantine.tickets where id = p_caller.ticket_id))
    from quarantine.policy;
$$;

comment on function quarantine._upload_expiry is
'When an upload that has just made progress expires. Nobody could resume it after its ticket''s end.';
