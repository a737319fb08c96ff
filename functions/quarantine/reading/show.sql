create or replace function quarantine.show(
    p_file_id uuid,
    p_caller jsonb default null
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read', p_or_ticket => true);
begin
    return quarantine._file_json(quarantine._find_file(p_file_id, v_caller), v_caller);
end;
$$;

comment on function quarantine.show is
'One file. An upload ticket sees those that came with it.';
