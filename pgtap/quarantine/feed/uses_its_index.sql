select plan(2);

select feed_test.start(), feed_test.write(1, 1), feed_test.write(1, 3000, 'busy'), feed_test.write(2, 2);
select feed_test.archive(1000);
analyze chain.events, chain.archived_events;

create temporary view rows_read as
select sum(seq_tup_read + idx_tup_fetch) as total from pg_stat_xact_user_tables where relname like '%events';

begin;
select total as before from rows_read \gset
select is(feed_test.read(null), '{1, 2}');
select cmp_ok(total - :before, '<', 40::numeric, 'a quiet tenant reads no events of a busy one') from rows_read;
commit;

select * from finish();
