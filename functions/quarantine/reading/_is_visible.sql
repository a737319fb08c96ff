-- Deletion erases the folder, so a person confined to folders sees a deleted file only if they deleted it.
create or replace function quarantine._is_visible(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns boolean
language sql
immutable
as $$
    select (
        p_file.tenant = coalesce(p_caller.tenant, p_file.tenant)
        and (p_caller.folders is null or p_file.folder = any(p_caller.folders) or p_file.deleted_by = p_caller.actor)
        and (p_caller.ticket_id is null or p_file.submitter = p_caller.submitter)
    ) is true;
$$;

comment on function quarantine._is_visible is
'Whether the file is in the caller''s tenant and folders, and for the holder of a ticket came with that ticket.';
