create table quarantine.rechecks (
    file_id uuid primary key constraint a_recheck_is_of_a_file references quarantine.files,
    generation int not null,
    scanned_at timestamptz not null,
    checked_at timestamptz,
    -- The newest definitions that the file has met.
    definitions text not null,
    definitions_at timestamptz not null,
    due_at timestamptz,
    attempts int not null default 0,
    claim_token uuid,
    claimed_by text,
    constraint a_claim_names_its_worker check ((claim_token is null) = (claimed_by is null))
);

create index rechecks_due on quarantine.rechecks (due_at);
create index rechecks_by_definitions on quarantine.rechecks (definitions_at, definitions);

create table quarantine.recheck_detections (
    detected_at timestamptz not null default now(),
    -- This one was too many, and rechecks wait for an operator.
    paused boolean not null
);
