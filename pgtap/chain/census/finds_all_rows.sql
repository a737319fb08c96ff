select plan(3);

select chain_test.aged();
select chain.archive('audit', 1, 0, 2);

select ok(
    chain.census('audit') @> '{"heads": [{"seq": 3}], "epochs": [{"epoch": 1}], "anchor_seq": 2}',
    'it gives the epochs, the heads and the newest anchor'
);
select ok(
    chain.census('audit') -> 'segments' @> '[{"first_seq": 1, "last_archived": 2, "first_live": 3, "last_seq": 3}]',
    'and the ends of a shard, across the archive and the live rows'
);
insert into chain.events
select (jsonb_populate_record(events, jsonb_build_object('shard', 7, 'event_id', chain_test.id(9)))).*
from chain.events where family = 'audit';
select is(
    jsonb_path_query_array(chain.census('audit'), '$.segments[*].shard'), '[0, 7]', 'rows with no head are found too'
);

select * from finish();
