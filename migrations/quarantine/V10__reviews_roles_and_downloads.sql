alter table quarantine.files
add column review_reason text
constraint only_a_rejection_has_a_reason check (
    review_reason is null or (review_status = 'rejected' and deleted_at is null and length(review_reason) <= 500)
),
-- The bytes count as gone from bytes_removed_at on, but the store has yet to confirm it.
add column removal_pending boolean not null default false;

-- A null folders_claim means that the tenant does not confine by folder. The old default did not show whether it does.
alter table quarantine.tenants
alter column folders_claim drop not null,
alter column folders_claim drop default,
-- For any of our roles, the names that stand for it in this tenant's tokens.
add column role_names jsonb not null default '{}'
constraint role_names_are_lists_for_our_roles check (
    jsonb_typeof(role_names) = 'object'
    and role_names - '{caseworker, supervisor, admin, auditor}'::text[] = '{}'
    and not role_names @? 'strict $.* ? (@.type() != "array" || exists (@[*] ? (@.type() != "string")))'
);

update quarantine.tenants set folders_claim = null where folders_claim = 'folders';

-- Deleting a file erases its folder, but a hold on that folder must still find the bytes until they are gone. An empty
-- digest stands for a folder that is not known, which every folder hold of the tenant covers.
alter table quarantine.deletions add column folder_sha256 bytea;

update quarantine.deletions set folder_sha256 = '' where cause = 'deleted';

create index deletions_by_folder on quarantine.deletions (folder_sha256) where folder_sha256 is not null;

-- False until the events of every file that the hold covers are held too.
alter table quarantine.holds add column covers_all_events boolean not null default true;

-- Running totals, so that naming a file's downloaders never reads its history. One actor has up to eight rows, so that
-- their downloads of one file seldom wait for each other's commit.
create table quarantine.downloads (
    file_id uuid not null constraint a_download_is_of_a_file references quarantine.files,
    actor text collate "C" not null,
    lane int not null,
    downloads bigint not null,
    first_at timestamptz not null,
    last_at timestamptz not null,
    primary key (file_id, actor, lane)
) with (fillfactor = 80);

create index downloads_by_age on quarantine.downloads (first_at);

insert into quarantine.downloads (file_id, actor, lane, downloads, first_at, last_at)
select
    files.id,
    event.payload ->> 'actor' as actor,
    0 as lane,
    count(*) as downloads,
    min(event.received_at) as first_at,
    max(event.received_at) as last_at
from (
    select payload, received_at from chain.events where family = 'files' and event_type = 'file.downloaded'
    union all
    select payload, received_at from chain.archived_events where family = 'files' and event_type = 'file.downloaded'
    union all
    select payload, received_at from chain.staged where family = 'files' and payload ->> 'type' = 'file.downloaded'
) as event
inner join quarantine.files on event.payload ->> 'resource' = 'file/' || files.id
group by files.id, event.payload ->> 'actor';

drop function if exists quarantine.reject, quarantine._review, quarantine.downloaders, quarantine._downloaders;
drop function if exists quarantine.console_file, quarantine._require_person, quarantine.history;
