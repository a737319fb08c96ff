create or replace view chain.family_list as
select
    family,
    source,
    shard_count,
    fields,
    required,
    type_prefixes,
    internal,
    retention_floor,
    (
        select jsonb_object_agg(loggers.login, loggers.tenant) from chain.loggers
        where loggers.family = families.family
    ) as loggers,
    archive_after,
    purge_after,
    application,
    remote_family
from chain.families;

comment on view chain.family_list is
'The logs, each with its rules and with the logins that may write to it as which tenant.';
