-- The generated column viewable is not yet computed in a BEFORE trigger, so the trigger watches for deletion and a
-- changed verdict. The constraint only_a_viewable_file_is_accepted catches anything else.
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
