select plan(3);

prepare log_data as
select chain.log('audit', '{"type": "a", "actor": "b", "resource": "c"}' || jsonb_build_object('data', $1::jsonb));

select throws_ok(
    $$execute log_data('{"$serde_json::private::RawValue": "1"}')$$, 'LC003', null, 'a reserved key is refused'
);
select throws_ok(
    $$execute log_data('{"a": [{"b": 1, "$serde_json::private::RawValue2": 1}]}')$$, 'LC003', null, 'at any depth'
);
select lives_ok($$execute log_data('{"name": "$serde_json::private::RawValue"}')$$, 'a value may have that text');

select * from finish();
