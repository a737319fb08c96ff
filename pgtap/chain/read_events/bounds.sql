select plan(4);

select chain_test.healthy();
create function pg_temp.seqs(p_after int, p_through int, p_bytes int) returns bigint[] language sql as $$
    select array_agg(seq) from chain.read_events('audit', chain_test.instance(), 1, 0, p_after, p_through, p_bytes);
$$;

select is(pg_temp.seqs(1, 2, 1000), '{2}', 'a batch keeps to its range');
select is(pg_temp.seqs(0, 3, 100), '{1, 2}', 'and ends once it has passed its bytes');
select is(pg_temp.seqs(0, 3, 1), '{1}', 'but has at least one row');

insert into chain.archived_events select * from chain.events where seq = 1;
select is(pg_temp.seqs(0, 3, 1), '{1, 1}', 'and never parts two rows with one seq');

select * from finish();
