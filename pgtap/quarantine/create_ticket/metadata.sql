select plan(3);

select jsonb_build_object('key', fixture.digest(ticket ->> 'token')) as ticket
from quarantine.create_ticket('case-1', null, null, 2, null, fixture.caller(), '{"case": "7"}') as ticket \gset

select fixture.upload_as(:'ticket') as id \gset
select is((fixture.row(:'id')).metadata, '{"case": "7"}', 'a ticket gives its metadata');
select throws_ok(
    format($$select fixture.upload_as(%L, '{"metadata": {"case": "8"}}')$$, :'ticket'), 'LZ017', null,
    'and its holder cannot give other'
);
select quarantine.change(:'id', '{"name": "forged", "folder": "fraud", "metadata": {"note": "police"}}');
select ok(
    quarantine.show(:'id', :'ticket')::jsonb @> '{"name": null, "folder": "case-1"}'
    and quarantine.show(:'id', :'ticket')::text !~ 'police', 'nor see labels that staff give it later'
);

select * from finish();
