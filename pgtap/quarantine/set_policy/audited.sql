select plan(2);

select quarantine.set_policy('{"max_upload_bytes": "1MiB", "keep_infected": "forever", "max_attempts": 5}');
select quarantine.set_policy('{"max_attempts": 5}');

select results_eq(
    $$select payload ->> 'actor', payload -> 'data' from fixture.events where payload ->> 'type' = 'policy.changed'$$,
    $$values (session_user::text collate "default",
    '{"max_upload_bytes": 1048576, "keep_infected": "forever"}'::jsonb)$$,
    'what changed is an event, and what did not is not'
);
select throws_ok(
    $$select quarantine.set_policy('{"stream_limit_bytes": 1}')$$, 'LZ910', null, 'uploads stay within the stream limit'
);

select * from finish();
