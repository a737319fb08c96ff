create or replace function quarantine._confirm_removal(
    p_file_id uuid,
    p_cause text
)
returns void
language plpgsql
as $$
declare
    v_file quarantine.files;
begin
    update quarantine.files
    set bytes_removed_at = now(), removal_pending = false, revision = revision + 1
    where id = p_file_id and removal_pending and not exists (select from quarantine.deletions where file_id = p_file_id)
    returning * into v_file;
    if found then
        perform quarantine._stage_file_event(
            v_file, quarantine._service('scanner'), 'file.bytes_removed', jsonb_build_object('cause', p_cause)
        );
    end if;
end;
$$;

comment on function quarantine._confirm_removal is
'Stages file.bytes_removed once the last of a locked file''s objects is gone.';
