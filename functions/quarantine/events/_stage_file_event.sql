create or replace function quarantine._stage_file_event(
    p_file quarantine.files,
    p_caller quarantine.caller,
    p_type text,
    p_data jsonb default '{}'
)
returns void
language plpgsql
as $$
begin
    perform quarantine._stage_events(array[quarantine._file_event(p_file, p_caller, p_type, p_data)]);
end;
$$;

comment on function quarantine._stage_file_event is
'Stages one event about a file.';
