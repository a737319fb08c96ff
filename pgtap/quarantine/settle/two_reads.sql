select plan(6);

select fixture.upload('{"size": 5}') as declared, fixture.upload() as undeclared \gset
select jsonb_build_object('size_bytes', 4, 'sha256', fixture.digest('hell')) as short \gset

select is(fixture.pass(:'declared', :'short'), 'deferred misread', 'one bad read decides nothing');
select is(fixture.pass(:'declared'), 'clean', 'and a good one after it counts');

select fixture.pass(:'undeclared', :'short');
select is(fixture.pass(:'undeclared', :'short'), 'error identity_mismatch', 'two bad reads do');
select is((fixture.row(:'undeclared')).block_digests, null, 'and record nothing about the wrong bytes');

select quarantine.set_policy('{"denied_types": "text/plain"}');
select quarantine.rescan(:'undeclared'), quarantine.rescan(:'declared');
select is(fixture.pass(:'undeclared'), 'failed file_type_denied', 'so a rescan cannot dodge the first checks');
select is(fixture.pass(:'declared'), 'clean', 'which are not made twice');

select * from finish();
