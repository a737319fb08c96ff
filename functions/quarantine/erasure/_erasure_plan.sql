create or replace function quarantine._erasure_plan(
    p_files quarantine.erasure_item[],
    p_events quarantine.erasure_item[]
)
returns jsonb
language sql
stable
as $$
    select jsonb_build_object(
        'files', array(
            select jsonb_build_object(
                'outcome', case when stays_because is null then 'goes' else 'stays' end,
                'file_id', id, 'name', label, 'why', stays_because
            )
            from unnest(p_files) order by stays_because nulls first, id
        ),
        'events', array(
            select jsonb_build_object(
                'outcome', case when stays_because is null then 'goes' else 'stays' end,
                'family', family, 'type', label, 'count', count(*), 'why', stays_because
            )
            from unnest(p_events) group by stays_because, family, label
            order by stays_because nulls first, family, label
        ),
        'refused_by', array(select distinct obstacle from unnest(p_files || p_events) where obstacle is not null)
    );
$$;

comment on function quarantine._erasure_plan is
'What an erasure would take and leave, and what forbids it.';
