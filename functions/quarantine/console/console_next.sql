-- Without this, two people on one queue would be led to the same file each time, and one decision of the two would be
-- refused. The lock makes the second to ask see what the first was given. Only the revision guards a decision.
create or replace function quarantine.console_next(
    p_search text,
    p_folder text,
    p_show text,
    p_after uuid,
    p_caller jsonb,
    p_uploader text default null,
    p_metadata text default null
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    c_kept_for constant interval := interval '5 minutes';
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_cursor text := case p_show when 'to_decide' then 'held_' else 'rest_' end || p_after;
    v_taken uuid[];
    v_file_id uuid;
begin
    perform pg_advisory_xact_lock(hashtextextended('quarantine.console_next ' || v_caller.tenant, 0));
    v_taken := array(
        select given_file_id from quarantine.people
        where tenant = v_caller.tenant and actor <> v_caller.actor and given_file_id is not null
            and given_at between now() - c_kept_for and clock_timestamp()
    );
    select id into v_file_id
    from unnest(quarantine._list_files(
        p_search, p_folder, p_show, v_cursor, p_uploader, p_metadata, cardinality(v_taken) + 1, v_caller
    ))
    where id <> all(v_taken)
    order by id
    limit 1;

    insert into quarantine.people (tenant, actor, given_file_id, given_at)
    values (v_caller.tenant, v_caller.actor, v_file_id, now())
    on conflict (tenant, actor) do update set given_file_id = excluded.given_file_id, given_at = excluded.given_at;
    return v_file_id;
end;
$$;

comment on function quarantine.console_next is
'The next file of a queue, or null at its end. It passes over those that colleagues were just given.';
