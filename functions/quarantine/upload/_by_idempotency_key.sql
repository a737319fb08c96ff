create or replace function quarantine._by_idempotency_key(
    p_tenant text,
    p_key text
)
returns quarantine.files
language plpgsql
stable
as $$
begin
    return (
        select files from quarantine.files
        where tenant = p_tenant and idempotency_sha256 = sha256(convert_to(p_key, 'UTF8'))
    );
end;
$$;

comment on function quarantine._by_idempotency_key is
'The file that was made under this key, or null.';
