-- An endpoint is a reader of the feed whose cursor we keep, so a dead one piles nothing up.
create table quarantine.webhooks (
    id uuid primary key default gen_random_uuid(),
    -- Null for an endpoint of the operators, which gets breaches.
    tenant text constraint a_webhook_has_a_known_tenant references quarantine.tenants,
    url text not null,
    allow_http boolean not null,
    -- Empty for all.
    types text[] not null,
    timeout interval not null
    constraint the_timeout_is_1_to_60_seconds check (timeout between '1 second' and '60 seconds'),
    secret text not null,
    old_secret text,
    old_secret_until timestamptz,
    created_at timestamptz not null default now(),
    paused_for text
    constraint a_pause_has_a_known_cause check (paused_for in ('operator', 'endpoint_gone', 'cursor_gone')),

    -- Everything up to here has been delivered.
    cursor text not null,
    -- The place, as chain._news gives it, at which the endpoint was last found to be owed nothing.
    idle_at jsonb,
    -- A claim moves this to the end of its lease, so a lapsed claim is simply due.
    due_at timestamptz not null default now(),
    claim_token uuid,
    claimed_page jsonb,

    delivered bigint not null default 0,
    last_delivered_at timestamptz,
    failures int not null default 0,
    last_error text
    constraint an_error_is_a_known_code check (last_error ~ '^(http_[0-9]{3}|timeout|unreachable|broken)$'),
    failing_cursor text,

    constraint a_url_is_http_or_https_with_a_host_and_no_login check (
        length(url) <= 2000 and url ~ '^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?([/?][!-~]*)?$'
    ),
    constraint a_url_is_https_or_loopback_unless_http_is_allowed check (
        allow_http or url ~ '^(https://|http://(127\.0\.0\.1|localhost|\[::1\])([:/?]|$))'
    ),
    constraint types_are_known_events_such_as_file_dot_uploaded check (types <@ '{
        file.upload_started, file.uploaded, file.upload_failed, file.scan_completed, file.malware_detected,
        file.scan_overridden, file.scan_requeued, file.accepted, file.rejected, file.acceptance_revoked,
        file.marked_reviewed, file.link_created, file.downloaded, file.damaged, file.deleted, file.bytes_removed
    }'),
    constraint only_a_tenant_endpoint_has_types check (tenant is not null or types = '{}'),
    constraint an_old_secret_expires check ((old_secret is null) = (old_secret_until is null)),
    constraint a_claim_has_its_page check ((claim_token is null) = (claimed_page is null))
) with (fillfactor = 30, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500);
