create or replace function quarantine._unlock_state(
    p_file quarantine.files,
    out status text,
    out tries_left int
)
language plpgsql
stable
as $$
declare
    c_most_tries constant int := 10;
    v_unlock quarantine.unlocks := (select unlocks from quarantine.unlocks where file_id = p_file.id);
begin
    status := case
        when v_unlock.generation is distinct from p_file.generation then 'locked'
        when v_unlock.status = 'running' and v_unlock.alive_until < now() then 'interrupted'
        else v_unlock.status
    end;
    tries_left := c_most_tries - case when v_unlock.tries_since > now() - interval '1 hour' then v_unlock.tries else 0 end;
end;
$$;

comment on function quarantine._unlock_state is
'What came of the last password for this scan of a file, and how many more may be tried in the hour from the first.';
