create or replace function quarantine._write_policy(p_policy quarantine.policy)
returns void
language plpgsql
as $$
begin
    update quarantine.policy
    set max_upload_bytes = p_policy.max_upload_bytes,
        stream_limit_bytes = p_policy.stream_limit_bytes,
        allowed_types = p_policy.allowed_types,
        denied_types = p_policy.denied_types,
        scanning = p_policy.scanning,
        unscannable = p_policy.unscannable,
        definitions_warn_age = p_policy.definitions_warn_age,
        definitions_max_age = p_policy.definitions_max_age,
        backlog_warn_age = p_policy.backlog_warn_age,
        lease = p_policy.lease,
        max_attempts = p_policy.max_attempts,
        retry_base = p_policy.retry_base,
        retry_cap = p_policy.retry_cap,
        keep_infected = p_policy.keep_infected,
        keep_error = p_policy.keep_error,
        removing = p_policy.removing,
        upload_ttl = p_policy.upload_ttl,
        recheck_after = p_policy.recheck_after,
        recheck_burst = p_policy.recheck_burst,
        hold_traits = p_policy.hold_traits,
        keep_files = p_policy.keep_files,
        quota_bytes = p_policy.quota_bytes,
        quota_files = p_policy.quota_files,
        uploaders_unlock = p_policy.uploaders_unlock
    where only_row;
    perform chain._require_durations('quarantine.policy', to_jsonb(p_policy), 'LZ910');
end;
$$;

comment on function quarantine._write_policy is
'Stores the installation''s policy, and so checks it against the table''s constraints.';
