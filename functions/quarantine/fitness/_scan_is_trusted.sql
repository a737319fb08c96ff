create or replace function quarantine._scan_is_trusted(
    p_worker text,
    p_pass quarantine.pass
)
returns boolean
language plpgsql
stable
as $$
begin
    return exists (
        select from quarantine.scanner_status, quarantine.policy
        where worker = p_worker and problem is null
            and p_pass.answer <> 'unscanned'
            and num_nulls(p_pass.engine, p_pass.definitions) = 0
            and p_pass.definitions_at >= now() - policy.definitions_max_age
    );
end;
$$;

comment on function quarantine._scan_is_trusted is
'Whether clamd''s answer counts: its worker is fit, and it came with recent definitions.';
