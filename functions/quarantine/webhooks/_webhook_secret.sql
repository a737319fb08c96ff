create or replace function quarantine._webhook_secret()
returns text
language sql
as $$
    select 'whsec_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'base64');
$$;

comment on function quarantine._webhook_secret is
'A new signing secret of 32 bytes, as Standard Webhooks writes one.';
