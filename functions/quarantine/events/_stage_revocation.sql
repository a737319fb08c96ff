create or replace function quarantine._stage_revocation(
    p_before quarantine.files,
    p_after quarantine.files,
    p_caller quarantine.caller,
    p_cause text
)
returns void
language plpgsql
as $$
begin
    if p_before.review_status = 'accepted' and p_after.review_status = 'unreviewed' then
        perform quarantine._stage_file_event(
            p_after, p_caller, 'file.acceptance_revoked', jsonb_build_object('cause', p_cause)
        );
    end if;
end;
$$;

comment on function quarantine._stage_revocation is
'Stages file.acceptance_revoked if the change took an acceptance away.';
