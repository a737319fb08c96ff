select plan(8);

select chain_test.healthy();
create function pg_temp.attest(p_number int) returns text language sql as $$
    select chain_test.refusal(format($sql$select chain.attest('audit', chain_test.id(%s))$sql$, p_number));
$$;

select is(chain.attest('audit', chain_test.id(2)) #>> '{position, seq}', '2', 'an anchored event has its position');
select is(chain.attest('audit', chain_test.id(2)) #>> '{anchor, seq}', '2', 'and its anchor');
select is(pg_temp.attest(4), 'LC008', 'an unknown one has neither');

select chain.log('audit', chain_test.numbered(4));
select is(pg_temp.attest(4), 'LC009 {"cause": "staged"}', 'staged is not enough');
select chain_test.drain(), chain_test.anchor();
select is(pg_temp.attest(4), 'LC009 {"cause": "unverified"}', 'nor anchored alone');
select chain.append('audit', chain_test.numbered(5)), chain_test.verify('tail');
select is(pg_temp.attest(5), 'LC009 {"cause": "unanchored"}', 'nor verified alone');

set session_replication_role = replica;
update chain.events set payload = payload || '{"actor": "sam"}' where seq = 1;
select is(pg_temp.attest(1), 'LC010 {"cause": "altered"}', 'a row that changed since its scrub is refused');
select chain_test.latch();
select is(pg_temp.attest(2), 'LC010 {"cause": "breached"}', 'and so is every row of a breached chain');

select * from finish();
