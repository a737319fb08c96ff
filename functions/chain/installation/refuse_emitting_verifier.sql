create or replace function chain.refuse_emitting_verifier()
returns void
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if chain._caller_has_role('emitter') and chain._caller_has_role('verifier') then
        raise exception 'the login % could both emit anchors and confirm them', session_user using
            errcode = 'LC017',
            hint = 'Give the emitter and the verifier a login each, and neither the owner''s nor a superuser''s.';
    end if;
end;
$$;

comment on function chain.refuse_emitting_verifier() is
'Refuses a login that could both write an anchor and confirm it.';
