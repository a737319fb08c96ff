-- Derived columns are not yet computed when this fires, so it looks at what they derive from: a viewable file stops
-- being viewable only by deletion or by a change of verdict. A CHECK stands behind it.
create or replace function quarantine._revoke_acceptance()
returns trigger
language plpgsql
as $$
begin
    new.review_status := 'unreviewed';
    new.reviewed_by := null;
    new.reviewed_at := null;
    new.acceptance_revoked_at := now();
    return new;
end;
$$;

comment on function quarantine._revoke_acceptance is
'Takes the acceptance away in the very statement that makes a file unviewable.';
