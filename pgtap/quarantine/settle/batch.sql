select plan(1);

select fixture.upload(), fixture.upload(), fixture.upload();
select jsonb_agg(to_jsonb(claimed) || fixture.facts()) as passes from quarantine.claim('w', 3) as claimed \gset

select results_eq(
    format('select outcome from quarantine.settle(%L) order by 1', :'passes'::jsonb || (:'passes'::jsonb -> 0)),
    array['clean', 'clean', 'clean', 'stale'],
    'each pass of a batch gets its own outcome'
);

select * from finish();
