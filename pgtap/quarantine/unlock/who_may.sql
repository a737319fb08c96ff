select plan(8);

select fixture.file('skipped') as id \gset
select throws_ok(format('select fixture.give_password(%L, fixture.caller())', :'id'), 'LZ004', null, 'not a bare key');
select throws_ok(
    format($$select fixture.give_password(%L, fixture.caller('ann', 'auditor'))$$, :'id'), 'LZ005', null, 'no auditor'
);
select throws_ok(
    format($$select fixture.give_password(%L, fixture.caller('uploader'))$$, :'id'), 'LZ007', null, 'not the uploader'
);
select throws_ok(
    $$select quarantine.unlock(fixture.file('clean'), 'w', 'sealed', null, fixture.caller('sam'))$$,
    'LZ060', null, 'only a held file'
);

select quarantine.set_policy('{"uploaders_unlock": true}');
select is(fixture.give_password(:'id', fixture.caller('uploader')) ->> 'final', 'false', 'the uploader, by policy');
select throws_ok(format('select fixture.give_password(%L)', :'id'), 'LZ021', null, 'one at a time');

select fixture.unlock_pass(:'id', '{"wrong_password": true}');
select throws_ok(format($$select quarantine.unlock_key(%L, fixture.caller('sam'))$$, :'id'), 'LZ062', null, 'no key');
select fixture.worker('{"unlock_key": "ab"}');
select is(worker || ' ' || public_key, 'w ab', 'a worker with a key')
from quarantine.unlock_key(:'id', fixture.caller('sam'));

select * from finish();
