-- The jitter keeps files that failed together from being retried together.
create or replace function quarantine._backoff(p_failures int)
returns interval
language sql
as $$
    select least(retry_base * 2 ^ least(p_failures, 16), retry_cap) * (1 - random() / 2) from quarantine.policy;
$$;

comment on function quarantine._backoff is
'How long to wait after so many earlier failures: doubling up to the cap, less up to half at random.';
