create or replace function quarantine._breach_cursor_now()
returns text
language sql
stable
as $$
    select concat('told', string_agg('.' || incident_id, '' order by incident_id))
    from chain.incidents
    where resolved_at is not null;
$$;

comment on function quarantine._breach_cursor_now() is
'The cursor for _breach_page that skips the incidents that are resolved.';
