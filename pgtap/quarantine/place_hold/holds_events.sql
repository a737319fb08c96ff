select plan(4);

prepare held as select resource from chain.holds;
select fixture.file('clean') as file \gset
select quarantine.place_hold('The whole case', p_folder => 'case-1') as hold \gset
select set_eq('held', array['file/' || :'file'], 'a hold on a folder holds the events of its files');

select fixture.file('clean') as later \gset
select set_eq('held', array['file/' || :'file', 'file/' || :'later'], 'and of those that come later');
select throws_ok(format('select chain.release_hold(%L)', :'hold'), 'LC016', null, 'the chain cannot lift it alone');

select quarantine.place_hold('Just this one', :'file'), quarantine.release_hold(:'hold');
select set_eq('held', array['file/' || :'file'], 'a release leaves what another hold covers');

select * from finish();
