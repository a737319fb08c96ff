create or replace function quarantine._new_file(
    p_caller quarantine.caller,
    p_declared jsonb,
    p_size_bytes bigint,
    p_object_key text,
    p_sha256 text,
    p_idempotency_key text default null
)
returns quarantine.new_file
language plpgsql
as $$
begin
    -- This is checked last, because a form may send its folder field after the file.
    perform quarantine._require_folder(p_caller, p_declared ->> 'folder');
    return (chain._new_id(), p_caller, p_declared, p_size_bytes, p_object_key, p_sha256, p_idempotency_key);
end;
$$;

comment on function quarantine._new_file is
'Gives a checked upload its id, ready for _create_files.';
