create or replace view quarantine.current_policy as
select
    max_upload_bytes,
    stream_limit_bytes,
    allowed_types,
    denied_types,
    scanning,
    unscannable,
    definitions_warn_age,
    definitions_max_age,
    backlog_warn_age,
    lease,
    max_attempts,
    retry_base,
    retry_cap,
    keep_infected,
    keep_error,
    removing and exists (
        select 1 from quarantine.store inner join quarantine.incarnation on store.incarnation_id = incarnation.id
    ) as removing,
    upload_ttl,
    recheck_after,
    recheck_burst,
    hold_traits,
    keep_files,
    quota_bytes,
    quota_files,
    uploaders_unlock
from quarantine.policy;

comment on view quarantine.current_policy is
'The limits and windows in force. quarantine.set_policy changes them.';
