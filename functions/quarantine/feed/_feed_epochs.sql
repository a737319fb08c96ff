create or replace function quarantine._feed_epochs(p_family text)
returns table (
    rank bigint,
    epoch chain.epochs
)
language sql
stable
as $$
    select row_number() over (order by instances.created_at, epochs.epoch), epochs
    from chain.epochs join chain.instances using (instance_id)
    where epochs.family = p_family and epochs.state <> 'installing';
$$;

comment on function quarantine._feed_epochs is
'The epochs of a family that have been active, through all its instances. Only the last can still grow.';
