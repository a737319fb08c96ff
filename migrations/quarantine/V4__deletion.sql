create table quarantine.deletions (
    object_key quarantine.object_key primary key,
    file_id uuid constraint a_deletion_is_of_a_real_file references quarantine.files,
    cause text not null constraint a_deletion_has_a_known_cause check (
        cause in ('deleted', 'failed', 'infected', 'error', 'stray', 'assembled', 'late_write')
    ),
    queued_at timestamptz not null default now(),
    -- Null while policy keeps the bytes for good.
    due_at timestamptz,
    begun boolean not null default false,
    -- Its writer may not be done: frozen, say, or waiting for a store that is cut off. So it is removed twice.
    maybe_unwritten boolean not null default false,
    constraint a_files_own_bytes_name_it check ((file_id is null) = (cause in ('stray', 'assembled', 'late_write')))
);

create index deletions_due on quarantine.deletions (due_at) where due_at is not null;
create index deletions_by_file on quarantine.deletions (file_id);

create table quarantine.holds (
    id uuid primary key default gen_random_uuid(),
    tenant text not null constraint a_hold_has_a_tenant references quarantine.tenants,
    file_id uuid constraint a_hold_names_a_real_file references quarantine.files,
    folder text constraint a_folder_has_1_to_255_characters check (length(folder) between 1 and 255),
    reason text not null constraint a_hold_reason_has_1_to_500_characters check (length(reason) between 1 and 500),
    placed_by text not null,
    placed_at timestamptz not null default now(),
    released_by text,
    released_at timestamptz,
    constraint a_hold_is_on_one_file_or_one_folder check (num_nonnulls(file_id, folder) = 1)
);

create index holds_on_files on quarantine.holds (file_id) where released_at is null;
create index holds_on_folders on quarantine.holds (tenant, folder) where released_at is null;
