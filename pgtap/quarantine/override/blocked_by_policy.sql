select plan(1);

select fixture.file('skipped') as file \gset
select quarantine.set_policy('{"unscannable": "block"}');

select throws_like(
    format($$select quarantine.override(%L, 'checked by hand')$$, :'file'),
    '%policy blocks%', 'also for a file that was skipped before'
);

select * from finish();
