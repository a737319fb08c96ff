select plan(14);

select fixture.file('clean') as clean, fixture.file('infected') as infected, fixture.file('skipped') as skipped \gset
select fixture.upload() as pending \gset

-- Even the owner, writing to the table itself, is refused.
select throws_like(format('update quarantine.files set %s where id = %L', change, file), '%' || rule || '%', rule)
from (
    values
    (:'pending', $$review_status = 'accepted', reviewed_by = 'x'$$, 'only_a_viewable_file_is_accepted'),
    (:'infected', $$review_status = 'accepted', reviewed_by = 'x'$$, 'only_a_viewable_file_is_accepted'),
    (:'clean', 'definitions = null', 'a_verdict_has_its_provenance'),
    (:'clean', 'backend = null', 'a_verdict_has_its_provenance'),
    (:'clean', 'block_digests = null', 'a_digest_for_every_block'),
    (:'clean', $$upload_state = 'pending'$$, 'the_outcome_is_in_the_table'),
    (:'skipped', 'reason = null', 'the_outcome_is_in_the_table'),
    (:'clean', $$claim_token = id, claimed_by = 'w', claimed_at = now()$$, 'a_settled_file_has_no_claim'),
    (:'pending', 'due_at = null', 'exactly_the_waiting_files_are_queued'),
    (:'clean', 'bytes_removed_at = now()', 'a_viewable_file_has_its_bytes'),
    (:'clean', 'deleted_at = now()', 'deletion_erases_the_free_text'),
    (:'skipped', $$reason = 'scanning_off', backend = 'none'$$, 'scanning_off_releases_no_held_file'),
    (
        :'infected',
        $$overridden_at = now(), overridden_by = 'x', override_reason = 'long enough'$$,
        'only_a_skipped_file_is_overridden'
    ),
    (
        :'skipped',
        $$overridden_at = now(), overridden_by = 'x', override_reason = 'long enough', ever_infected = true$$,
        'only_a_clean_verdict_releases'
    )
) as cases (file, change, rule);

select * from finish();
