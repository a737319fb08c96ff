create table quarantine.tenants (
    name text primary key constraint a_tenant_name_is_a_short_slug check (name ~ '^[a-z0-9][a-z0-9_-]{0,62}$'),
    created_at timestamptz not null default now(),
    require_actor boolean not null default false,
    issuer text,
    audience text,
    jwks_url text constraint a_jwks_url_is_https_or_loopback check (
        jwks_url ~ '^(https://[^/]|http://(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?/)'
    ),
    jwks jsonb constraint static_keys_are_a_set_of_public_keys check (
        jwks is null or (jwks @? '$.keys[0].kty' and not jwks @? '$.keys[*] ? (exists (@.d) || exists (@.k))')
    ),
    roles_claim text not null default 'roles',
    folders_claim text not null default 'folders',
    constraint actor_tokens_need_an_issuer_an_audience_and_keys check (
        num_nulls(issuer, audience, coalesce(jwks_url, jwks::text)) in (0, 3)
    ),
    constraint an_issuer_and_audience_name_one_tenant unique (issuer, audience)
);

insert into quarantine.tenants (name) values ('default');

create table quarantine.api_keys (
    id uuid primary key default gen_random_uuid(),
    tenant text not null constraint a_key_has_a_tenant references quarantine.tenants,
    name text not null constraint a_key_name_has_1_to_100_characters check (length(name) between 1 and 100),
    secret_sha256 bytea not null constraint a_secret_names_one_key unique,
    scopes text[] not null constraint scopes_are_among_upload_read_decide_rescan_delete_log_audit check (
        scopes <> '{}' and scopes <@ '{upload, read, decide, rescan, delete, log, audit}'
    ),
    created_at timestamptz not null default now(),
    revoked_at timestamptz
);

-- Who is acting. A null tenant is an operator at psql, and null folders mean all of them.
create type quarantine.caller as (
    tenant text,
    submitter text,
    actor text,
    is_person boolean,
    roles text[],
    folders text[],
    ticket_id uuid
);
