create or replace function quarantine._downloaders(
    p_file quarantine.files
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
    select event ->> 'actor', count(*), min(event ->> 'received_at'), max(event ->> 'received_at')
    from chain._history('files', p_file.tenant, 'file/' || p_file.id) as event
    where event ->> 'type' = 'file.downloaded'
    group by 1
    order by 3;
$$;

comment on function quarantine._downloaders is
'Who has downloaded the file, from its events.';
