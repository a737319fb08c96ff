create or replace function quarantine._adopt_assembly(
    p_file quarantine.files,
    p_sha256 text
)
returns void
language plpgsql
as $$
begin
    update quarantine.files
    set object_key = quarantine._object_key(claim_token), sha256 = decode(p_sha256, 'hex')
    where id = p_file.id;

    with removed as (delete from quarantine.parts where file_id = p_file.id returning object_key, start)
    insert into quarantine.deletions (object_key, cause, due_at, maybe_unwritten, part_of)
    select object_key, 'assembled', now(), start is null, p_file.id from removed
    where object_key <> quarantine._object_key(p_file.claim_token);
end;
$$;

comment on function quarantine._adopt_assembly is
'Makes the object that this claim assembled the file''s object, and queues its parts and earlier attempts for removal.';
