select plan(3);

select fixture.file('clean') as file, fixture.upload('{"folder": "case-2"}') as elsewhere \gset
select quarantine.delete(:'file'), quarantine.delete(:'elsewhere');
select quarantine.place_hold('The whole case', p_folder => 'case-1') as hold \gset

select set_eq(
    'select quarantine.claim_deletions()', array[(fixture.row(:'elsewhere')).object_key::text],
    'a hold on a folder saves the bytes of a file that was deleted from it, and no others'
);
select set_eq('select resource from chain.holds', array['file/' || :'file'], 'and its events');
select quarantine.release_hold(:'hold');
select set_eq(
    'select quarantine.claim_deletions()', array[(fixture.row(:'file')).object_key::text], 'until it is released'
);

select * from finish();
