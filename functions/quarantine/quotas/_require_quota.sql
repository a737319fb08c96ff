create or replace function quarantine._require_quota(
    p_policy quarantine.policy,
    p_files numeric,
    p_bytes numeric
)
returns void
language plpgsql
immutable
as $$
begin
    if p_files > p_policy.quota_files or p_bytes > p_policy.quota_bytes then
        raise exception 'there is no room for this file, because the quota on % is used up',
            case when p_files > p_policy.quota_files then 'files' else 'bytes' end
            using errcode = 'LZ016', hint = 'Whoever receives the files can delete some, or have the quota raised.';
    end if;
end;
$$;

comment on function quarantine._require_quota is
'Refuses a usage that is over the quota. It gives no figures, because anyone may have a ticket.';
