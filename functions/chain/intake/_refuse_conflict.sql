create or replace function chain._refuse_conflict(p_index int)
returns void
language sql
as $$
    select chain._refuse_event(
        'LC005', p_index, '/event_id', 'already belongs to an event with other content', 'Give this event a new id.'
    );
$$;

comment on function chain._refuse_conflict(int) is
'Refuses an event whose id is taken.';
