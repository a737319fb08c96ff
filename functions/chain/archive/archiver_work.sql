create or replace function chain.archiver_work()
returns table (
    family text,
    epoch int,
    shard int,
    step text
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select heads.family, heads.epoch, heads.shard, steps.step
    from chain.families
    join chain.heads on heads.instance_id = (chain._instance(families.family)).instance_id
    cross join lateral (values
        ('archive', archived_through, heads.seq, archive_after),
        ('purge', purged_through, chain._purge_limit(heads), chain._purge_age(families))
    ) as steps (step, done, reach, age)
    where families.application is null
        and steps.done < steps.reach
        and chain._last_expired_seq(heads, steps.done, steps.done + 1, steps.age) > steps.done;
$$;

comment on function chain.archiver_work() is
'The shards whose next row is ready to be archived or purged.';
