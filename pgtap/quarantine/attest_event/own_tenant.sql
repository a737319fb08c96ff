select plan(3);

select chain_test.healthy();
select quarantine.create_tenant('other');
select jsonb_build_object('key', fixture.digest(secret)) as other
from quarantine.create_key('other', 'k', '{audit}') \gset
select chain.log('audit', chain_test.numbered(4));
prepare attest as select quarantine.attest_event('audit', chain_test.id($1), $2);

select is(
    quarantine.attest_event('audit', chain_test.id(2), fixture.caller()) #>> '{position, seq}', '2',
    'an anchored event is attested with its position'
);
select throws_ok('execute attest(4, fixture.caller())', 'LC009', null, 'a staged one is not yet');
select throws_ok(format('execute attest(2, %L)', :'other'), 'LC008', null, 'for another tenant it does not exist');

select * from finish();
