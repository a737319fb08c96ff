-- The console asks this table about everything, because no key stands between an applicant's token and the console.
-- The API asks it about decisions, and leaves the rest to the key's scopes.
create or replace function quarantine._rights(
    p_roles text[]
)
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
