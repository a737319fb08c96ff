create or replace function quarantine._require_tenants_apart(p_issuer text)
returns void
language plpgsql
stable
as $$
declare
    v_pair record;
begin
    select one.name as one, other.name as other into v_pair
    from quarantine.tenants as one
    join quarantine.tenants as other on other.issuer = one.issuer and other.name <> one.name
    where one.issuer = p_issuer
        and (one.client_id = other.audience or (one.client_id = other.client_id and one.tenant_claim is null));
    if found then
        raise exception 'the staff of % and % could not be told apart', v_pair.one, v_pair.other
            using errcode = 'LZ910', hint = 'Give each a client of its own, or both a --tenant-claim. '
                'A client id cannot be another tenant''s audience.';
    end if;
end;
$$;

comment on function quarantine._require_tenants_apart is
'Refuses settings under which one tenant''s ID token would count for another of the same issuer.';
