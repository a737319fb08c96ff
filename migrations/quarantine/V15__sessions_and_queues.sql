-- With a client_id, the tenant's staff sign in to the console at its issuer, through OpenID Connect.
alter table quarantine.tenants
add column client_id text,
add column client_secret text,
add column client_scopes text not null default 'profile',
add column tenant_claim text,
add column session_hours int not null default 8
constraint session_hours_is_1_to_24 check (session_hours between 1 and 24),
add constraint a_provider_is_https_or_loopback check (
    client_id is null or (issuer ~ '^(https://[^/]|http://(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?(/|$))') is true
),
drop constraint actor_tokens_need_an_issuer_an_audience_and_keys,
add constraint actor_tokens_need_an_issuer_an_audience_and_keys check (
    num_nulls(issuer, audience, coalesce(jwks_url, jwks::text)) in (0, 3)
    or (client_id is not null and num_nonnulls(audience, jwks_url, jwks) = 0)
);

create table quarantine.sessions (
    secret_sha256 bytea primary key,
    tenant text not null constraint a_session_has_a_tenant references quarantine.tenants,
    claims jsonb not null,
    expires_at timestamptz not null
);

-- Those who have used the console: what to call them, and which file a queue last gave them.
create table quarantine.people (
    tenant text not null constraint a_person_has_a_tenant references quarantine.tenants,
    actor text not null,
    name text,
    given_file_id uuid,
    given_at timestamptz,
    primary key (tenant, actor)
);

alter table quarantine.files
add column refused_by text,
add column refused_at timestamptz,
add column refusal_reason text,
add constraint a_refusal_names_its_actor_and_reason check (
    (refused_at is null) = (refused_by is null)
    and (refused_at is null or deleted_at is not null) = (refusal_reason is null)
),
add constraint a_refused_file_stays_blocked check (refused_at is null or (scan_status <> 'pending' and not viewable));

-- The predicates are those of quarantine._is_in_queue.
create index files_to_review on quarantine.files (tenant, id) where viewable and review_status = 'unreviewed';

create index files_to_decide on quarantine.files (tenant, id)
where scan_status <> 'pending' and not viewable and deleted_at is null and refused_at is null;

alter table quarantine.webhooks
drop constraint types_are_known_events_such_as_file_dot_uploaded,
add constraint types_are_known_events_such_as_file_dot_uploaded check (family is not null or types <@ '{
    file.upload_started, file.uploaded, file.upload_failed, file.scan_completed, file.malware_detected,
    file.scan_overridden, file.scan_requeued, file.accepted, file.rejected, file.acceptance_revoked,
    file.marked_reviewed, file.link_created, file.downloaded, file.damaged, file.deleted, file.bytes_removed,
    file.changed, file.download_refused, file.refused
}');

drop function if exists quarantine.console_files;
