select plan(1);

select set_eq($$
    select conname::text from pg_constraint
    where contype = 'c' and obj_description(oid, 'pg_constraint') is null and conrelid::regclass::text in (
        'chain.policy', 'chain.families', 'chain.loggers', 'quarantine.policy', 'quarantine.tenants',
        'quarantine.api_keys', 'quarantine.holds', 'quarantine.tickets', 'quarantine.webhooks'
    )
$$, array[
    'there_is_one_policy', 'a_ticket_is_not_overdrawn', 'a_claim_has_its_page', 'an_old_secret_expires',
    'a_pause_has_a_known_cause', 'an_error_is_a_known_code', 'a_remote_family_has_both_names',
    -- chain.set_retention has one message for both.
    'an_age_is_not_negative', 'a_purge_waits_for_the_floor_and_the_archive'
], 'each rule on a table of settings has a message, unless no input can break it');

select * from finish();
