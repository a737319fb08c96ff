create or replace function quarantine.console_queues(p_caller jsonb)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan -- The queue and the caller's folders must choose the index.
as $$
declare
    c_most constant int := 10000;
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_queue text;
    v_counts jsonb := jsonb_build_object('most', c_most);
begin
    foreach v_queue in array '{to_review, to_decide}'::text[] loop
        v_counts := v_counts || jsonb_build_object(v_queue, (
            select count(*) from (
                select from quarantine.files
                where tenant = v_caller.tenant and (v_caller.folders is null or folder = any(v_caller.folders))
                    and quarantine._is_in_queue(files, v_queue)
                order by id
                limit c_most + 1
            ) as waiting
        ));
    end loop;
    return v_counts;
end;
$$;

comment on function quarantine.console_queues is
'How many of the caller''s files are in each queue. Counting stops at one past `most`.';
