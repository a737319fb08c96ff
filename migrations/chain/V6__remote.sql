create table chain.remote_logs (
    instance_id uuid primary key references chain.instances,
    -- Whether the application last named another instance as its current one.
    replaced boolean not null default false,
    -- As they were when the instance was first seen, so that the application's owner cannot loosen them.
    rules jsonb not null,
    backlog bigint not null default 0,
    parked bigint not null default 0,
    oldest_staged_at timestamptz
);

-- A remote shard's oldest head that is not yet both verified and anchored. No event is here to tell how long it waits.
create table chain.remote_waits (
    instance_id uuid not null references chain.remote_logs,
    epoch int not null,
    shard int not null,
    seq bigint not null,
    seen_at timestamptz not null default clock_timestamp(),
    primary key (instance_id, epoch, shard)
);
