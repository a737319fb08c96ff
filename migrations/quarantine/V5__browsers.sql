-- Short-lived, narrow credentials. Each dies with the key that minted it, and only its hash is kept.
create table quarantine.tickets (
    id uuid primary key default gen_random_uuid(),
    secret_sha256 bytea not null constraint a_secret_names_one_ticket unique,
    key_id uuid not null constraint a_ticket_was_minted_by_a_key references quarantine.api_keys,
    tenant text not null,
    actor text not null,
    folder text not null,
    max_bytes bigint not null constraint max_bytes_is_positive check (max_bytes > 0),
    types quarantine.media_types not null,
    max_files int not null constraint max_files_is_1_to_1000 check (max_files between 1 and 1000),
    files int not null default 0 constraint a_ticket_is_not_overdrawn check (files <= max_files),
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    constraint expires_in_is_1_second_to_1_day check (expires_at - created_at between '1 second' and '1 day')
);

create index tickets_by_expiry on quarantine.tickets (expires_at);

create table quarantine.links (
    id uuid primary key default gen_random_uuid(),
    secret_sha256 bytea not null constraint a_secret_names_one_link unique,
    key_id uuid not null constraint a_link_was_minted_by_a_key references quarantine.api_keys,
    actor text not null,
    is_person boolean not null,
    file_id uuid not null constraint a_link_is_to_a_file references quarantine.files,
    generation int not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    constraint expires_in_is_1_second_to_1_hour check (expires_at - created_at between '1 second' and '1 hour')
);

create index links_by_expiry on quarantine.links (expires_at);
