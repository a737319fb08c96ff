select plan(8);

select chain_test.healthy();
select chain_test.login('lazaretto_logger') as app \gset

select chain_test.become(:'app');
select throws_ok($$select chain.log('audit', chain_test.event())$$, 'LC002', null, 'a login must be bound');
reset session authorization;
select chain.bind_logger(:'app', 'audit', 'north');

select chain_test.become(:'app');
select lives_ok($$select chain.log('audit', chain_test.numbered(1, '{"actor": "sam"}'))$$, 'ids are per tenant');
select throws_ok($$select chain.log('access', chain_test.event())$$, 'LC002', null, 'a binding is for one family');
select throws_ok($$select chain.attest('audit', chain_test.id(2))$$, 'LC008', null, 'others'' events do not exist');
select throws_ok($$select chain.attest('audit', chain_test.id(2), 'default')$$, 'LC002', null, 'nor can it name them');
reset session authorization;

select chain_test.drain();
select is((select submitter from chain.events where tenant = 'north'), :'app', 'the login is the submitter');
select is(
    jsonb_array_length(chain._search('audit', 'north', '{}', null, null) -> 'items'), 1, 'search keeps to a tenant'
);

select chain.unbind_logger(:'app', 'audit');
select chain_test.become(:'app');
select throws_ok($$select chain.log('audit', chain_test.event())$$, 'LC002', null, 'a binding can end');

select * from finish();
