create table chain.staged (
    id bigint generated always as identity primary key,
    family text not null,
    tenant text not null,
    submitter text not null,
    event_id uuid not null default gen_random_uuid(),
    received_at timestamptz not null default clock_timestamp(),
    payload jsonb not null
);
