-- A token without one of these roles gets nothing: an applicant has a token too, and no key stands between it and the
-- console.
create or replace function quarantine._console_scopes(
    p_roles text[]
)
returns text[]
language sql
immutable
as $$
    select array(
        select scope
        from (values
            ('read', '{caseworker, supervisor, admin, auditor}'),
            ('upload', '{caseworker, supervisor, admin}'),
            ('decide', '{caseworker, supervisor, admin}'),
            ('rescan', '{supervisor, admin}'),
            ('audit', '{supervisor, admin, auditor}')
        ) as rights (scope, roles)
        where roles::text[] && p_roles
    );
$$;

comment on function quarantine._console_scopes is
'The scopes that a person''s roles give in the console, in place of an API key''s.';
