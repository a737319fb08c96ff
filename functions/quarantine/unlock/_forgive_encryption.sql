-- clamd has no password, so it calls a container encrypted even when all of its parts were scanned. What the unpacker
-- could not open keeps its own reason, and so does an opaque container, in which it may not have seen everything.
create or replace function quarantine._forgive_encryption(p_seen jsonb)
returns jsonb
language sql
immutable
as $$
    select case
        when p_seen @> '{"unlocked": true, "opaque": false}'
            and quarantine._finding(p_seen ->> 'answer', p_seen ->> 'signature', false) = 'encrypted'
            then p_seen || '{"answer": "ok", "signature": null}'
        else p_seen
    end;
$$;

comment on function quarantine._forgive_encryption is
'The facts on a file or a part, without clamd''s alert about encryption if the password has opened it.';
