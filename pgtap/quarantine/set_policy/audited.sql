select plan(2);

select quarantine.set_policy('{"max_upload_bytes": "1MiB", "keep_infected": "forever", "max_attempts": 5}');
select quarantine.set_policy('{"max_attempts": 5}');

select bag_eq(
    $$select tenant::text, payload ->> 'actor' as actor, payload -> 'data' as data
    from chain.staged where payload ->> 'type' = 'policy.changed'$$,
    $$select tenant, session_user::text, '{"max_upload_bytes": 1048576, "keep_infected": "forever"}'::jsonb
    from unnest(array['default', chain._operators_tenant()]) as tenant$$,
    'what changed is an event for the operators and for each tenant, and what did not is not'
);
select throws_ok(
    $$select quarantine.set_policy('{"stream_limit_bytes": 1}')$$, 'LZ910', null, 'uploads stay within the stream limit'
);

select * from finish();
