create or replace function quarantine._downloaders(
    p_file_id uuid,
    p_limit int,
    p_after text default ''
)
returns table (
    actor text,
    downloads bigint,
    first_at text,
    last_at text
)
language sql
stable
as $$
    select actor, sum(downloads)::bigint, chain._utc(min(first_at)), chain._utc(max(last_at))
    from quarantine.downloads
    where file_id = p_file_id and actor > p_after
    group by actor
    order by actor
    limit p_limit;
$$;

comment on function quarantine._downloaders is
'Who has downloaded the file, in the order of their names.';
