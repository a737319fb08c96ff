select plan(7);

select is_empty('select from chain.families where purge_after is not null', 'purge is off by default');
select throws_ok(
    $$select chain.set_retention('access', '{"purge_after": "6 years"}')$$, 'LC007', null, 'never below the floor'
);
select throws_ok(
    $$select chain.set_retention('access', '{"retention_floor": "1 year"}')$$, 'LC007', null, 'which only rises'
);
select throws_ok($$select chain.set_retention('audit', '{"internal": true}')$$, 'LC007', null, 'nothing else changes');
select throws_ok($$select chain.set_retention('audit', '{"purge_after": "soon"}')$$, 'LC007', null, 'an age is one');

select chain.set_retention('access', '{"purge_after": "2520 days"}');
select ok(chain._purge_age(chain._local_family('access')) > '2555 days', 'seven years are those of the calendar');
select ok(exists(select from chain.staged where payload ->> 'resource' = 'family/access'), 'the change is an event');

select * from finish();
