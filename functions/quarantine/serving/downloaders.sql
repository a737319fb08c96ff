create or replace function quarantine.downloaders(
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
    v_file quarantine.files := quarantine._find(p_file_id, quarantine._authorize(p_caller, 'read'));
begin
    return json_build_object('items', array(select to_json(person) from quarantine._downloaders(v_file) as person));
end;
$$;

comment on function quarantine.downloaders is
'Who has downloaded the file, how often and when: the people to warn if it turns out to be infected.';
