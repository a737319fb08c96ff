select plan(4);

update chain.installation set migrated_by = '0.10.0';

select lives_ok($$select chain.require_binary('0.2.0')$$, 'an older replica keeps running');
select throws_ok($$select chain.require_binary('0.11.0')$$, 'LZ900', null, 'a newer binary must migrate first');
select throws_ok($$select chain.require_binary('0.0.9')$$, 'LZ900', null, 'a binary can be too old');
select throws_ok($$select chain._record_migration('0.9.0')$$, 'LZ900', null, 'an older binary cannot migrate');

select * from finish();
