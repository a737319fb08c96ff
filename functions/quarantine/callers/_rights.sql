-- The console has no API key, so these rights decide all that it allows. In the API they decide only reviews, rescans
-- and overrides, and the key's scopes decide the rest.
create or replace function quarantine._rights(p_roles text[])
returns text[]
language sql
immutable
as $$
    select array(
        select name
        from (values
            ('read', '{caseworker, supervisor, admin, auditor}'),
            ('upload', '{caseworker, supervisor, admin}'),
            ('decide', '{caseworker, supervisor, admin}'),
            ('rescan', '{supervisor, admin}'),
            ('override', '{supervisor, admin}'),
            ('audit', '{supervisor, admin, auditor}')
        ) as rights (name, roles)
        where roles::text[] && p_roles
    );
$$;

comment on function quarantine._rights is
'What a person''s roles let them do.';
