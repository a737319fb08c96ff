-- A CSV now has a type of its own, and image/jpg is an alias.
alter domain quarantine.media_types drop constraint csv_is_text_slash_plain_and_jpg_is_image_slash_jpeg;

alter table quarantine.policy add column hold_traits text[] not null default '{}'
constraint hold_traits_are_known check (hold_traits <@ '{macros, pdf_script, pdf_launch, executable}');

-- What confines the worker's unpacker. Null if it has none that works.
alter table quarantine.scanners add column unpacker text[];

alter table quarantine.files
-- The path of the part that got the file blocked, infected or refused.
add column part text
constraint deletion_erases_the_part check (part is null or deleted_at is null),
drop constraint the_outcome_is_in_the_table,
add constraint the_outcome_is_in_the_table check ((case
    when upload_state = 'failed'
        then scan_status = 'pending'
            and reason in ('size_mismatch', 'checksum_mismatch', 'file_type_denied', 'upload_expired')
    when scan_status = 'pending' then reason is null
    when reason = 'attempts_exhausted' then scan_status = 'error'
    when upload_state <> 'complete' then false
    when scan_status = 'clean' then reason is null and signature is null
    when scan_status = 'infected' then reason = 'malware_detected' and signature is not null and ever_infected
    when reason in ('scanning_off', 'active_content') then scan_status = 'skipped'
    when reason in ('identity_mismatch', 'object_missing', 'scan_engine_error') then scan_status = 'error'
    when reason in ('scan_limits_exceeded', 'scan_stream_limit_exceeded', 'encrypted', 'unsupported_container')
        then scan_status in ('skipped', 'error')
end) is true);

-- A file's parts as the API lists them. They are written and read together, so they share one row.
create table quarantine.file_contents (
    file_id uuid primary key constraint contents_are_of_a_file references quarantine.files,
    items jsonb not null constraint at_most_1000_parts_are_kept check (jsonb_array_length(items) between 1 and 1000)
);

-- What a worker reports on one part of a file.
create type quarantine.seen_part as (
    path text,
    size_bytes bigint,
    sha256 text,
    media_type text,
    traits text[],
    -- Why the unpacker could not read it: encrypted, unsupported_container or scan_limits_exceeded.
    unread text,
    -- It is a container that only clamd opens.
    opaque boolean,
    -- A person would call it a file, and not a piece of its container's structure.
    listed boolean,
    -- Null if clamd met it only within its container, and unsent if the connection to clamd had ended.
    answer text,
    signature text
);

alter type quarantine.pass
-- These three are about the file itself, and mean what they mean for a part.
add attribute traits text[],
add attribute unread text,
add attribute opaque boolean,
-- An array of seen_part. A container comes after its own parts.
add attribute parts jsonb,
-- For each type in the pass, every name that stands for it: its aliases, and the wider types that include it.
add attribute type_names jsonb,
-- Worked out by _combine_parts: the reason that counts for the whole file, and the part that gave it.
add attribute finding text,
add attribute part text;

-- A file that was scanned without the unpacker gets definitions_at -infinity. Its recheck may change its verdict to any
-- other.
alter table quarantine.rechecks
add column judges_again boolean not null generated always as (definitions_at = '-infinity') stored;

insert into quarantine.rechecks (file_id, generation, scanned_at, definitions, definitions_at, due_at)
select
    id,
    generation,
    scanned_at,
    '' as definitions,
    '-infinity' as definitions_at,
    -- Someone may be waiting for a blocked file, so those go first.
    now() - case when viewable then '0' else interval '1 day' end as due_at
from quarantine.files
where (scan_status = 'clean' or reason = 'unsupported_container') and deleted_at is null and bytes_removed_at is null
on conflict (file_id) do update
    set generation = excluded.generation,
        definitions = excluded.definitions,
        definitions_at = excluded.definitions_at,
        due_at = excluded.due_at,
        attempts = 0,
        claim_token = null,
        claimed_by = null;

-- What the rules of claim need to know of a file that is due.
create type quarantine.due_file as (id uuid, attempts int, size_bytes bigint);

-- What a worker has said of itself and can take now. See claim.
create type quarantine.capacity as (fit boolean, busy boolean, large_slots int, queue_starts_at timestamptz);

alter type quarantine.ending rename to verdict;
alter type quarantine.verdict rename attribute ours to read_matches;
alter type quarantine.arrival rename to new_file;
alter table quarantine.files rename column was_held to was_blocked;
alter index quarantine.files_held rename to files_blocked;

drop function if exists quarantine._finding, quarantine._type_denied, quarantine._outcome, quarantine._settle_recheck;
