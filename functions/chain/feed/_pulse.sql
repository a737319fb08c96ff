create or replace function chain._pulse()
returns bigint
language plpgsql
stable
as $$
begin
    -- Incidents count in the high bits, so that a truncation cannot cancel out the incident that reports it.
    return (select coalesce(sum(seq), 0) % (1::bigint << 44) from chain.heads where family = 'files')::bigint
        + (select count(*) << 44 from chain.incidents);
end;
$$;

comment on function chain._pulse() is
'A number that changes whenever chain._feed or chain._breaches has something new for anyone.';
