create or replace function chain._resolved_breaches()
returns text
language sql
stable
as $$
    select concat('told', string_agg('.' || incident_id, '' order by incident_id))
    from chain.incidents
    where resolved_at is not null;
$$;

comment on function chain._resolved_breaches() is
'The cursor of chain._breaches after which come only the incidents that are open, and later ones.';
