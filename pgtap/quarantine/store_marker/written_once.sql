select plan(4);

select is(marker, (select id::text from chain.installation), 'the marker names the installation')
from quarantine.store_marker();
select is(marked, false, 'a new installation has marked no store') from quarantine.store_marker();
select quarantine.record_store_marked();
select is(marked, true, 'until a process says that it has') from quarantine.store_marker();
select marked_at from quarantine.store \gset
select quarantine.record_store_marked();
select is(marked_at, :'marked_at', 'saying so again changes nothing') from quarantine.store;

select * from finish();
