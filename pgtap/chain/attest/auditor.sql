select plan(2);

select chain_test.healthy();
select chain_test.become(chain_test.login('lazaretto_auditor'));

select is(chain.attest('audit', chain_test.id(1)) #>> '{position, seq}', '1', 'an auditor needs no binding');
select throws_ok($$select chain.attest('audit', chain_test.id(1), 'other')$$, 'LC008', null, 'and may name a tenant');

select * from finish();
