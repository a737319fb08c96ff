select plan(2);

create temporary view rights as
select
    substr(pg_roles.rolname, 11) as role,
    objects.name
from pg_roles
cross join lateral (
    select pronamespace::regnamespace || '.' || proname as name
    from pg_proc
    where has_function_privilege(pg_roles.oid, pg_proc.oid, 'execute')
    union
    select relnamespace::regnamespace || '.' || relname as name
    from pg_class
    where relkind = 'v' and has_table_privilege(pg_roles.oid, pg_class.oid, 'select')
) as objects
where pg_roles.rolname ~ '^lazaretto_(?!owner)' and objects.name ~ '^(chain|quarantine)\.';

select set_eq('select role, name from rights', $$
    select role, schema || '.' || name
    from (values
        ('api scanner drainer verifier emitter archiver incident_admin operator auditor', 'chain', 'require_binary'),
        ('logger', 'chain', 'log log_batch append'),
        ('logger auditor', 'chain', 'attest'),
        ('emitter', 'chain', 'anchor_token record_transitions'),
        ('verifier projection', 'chain', 'read_hashes read_trees read_erasure read_erasures'),
        ('operator', 'chain', 'enable_proofs'),
        ('archiver', 'chain', 'erase_due'),
        ('auditor', 'chain', 'export_purged export_tenant'),
        ('incident_admin operator auditor', 'chain', 'erasure_list'),
        ('api', 'quarantine', 'file_receipt event_receipt export_events'),
        ('operator', 'quarantine', 'erase'),
        ('logger incident_admin operator auditor', 'chain', 'canonical'),
        ('drainer', 'chain', 'shards_to_drain drain'),
        ('emitter', 'chain', 'register_key begin_genesis anchors_due anchor_append anchor_submit'),
        ('emitter verifier projection', 'chain', 'refuse_emitting_verifier'),
        ('verifier', 'chain', 'verifier_work read_events read_anchors census checkpoint_acquire checkpoint_advance'),
        ('verifier', 'chain', 'run_record incident_latch anchor_confirm job_claim job_heartbeat job_finish reap'),
        ('incident_admin', 'chain', 'incident_resolve incident_evidence'),
        ('operator', 'chain', 'set_policy register_family bind_logger unbind_logger retry_parked dismiss_parked'),
        ('operator', 'chain', 'close_epoch set_retention place_hold release_hold rotate_token'),
        ('operator', 'quarantine', 'disagreements_with_chain needed_objects'),
        ('archiver', 'chain', 'archiver_work archive propose_boundaries purge'),
        ('emitter', 'chain', 'rotate_key'),
        ('emitter verifier', 'chain', 'report_store'),
        ('verifier', 'chain', 'read_purge_boundary read_instances unknown_objects report_objects'),
        ('incident_admin', 'chain', 'acknowledge_objects succeed'),
        ('auditor', 'chain', 'export_header'),
        ('projection', 'chain', 'require_binary read_log read_events read_anchors read_purge_boundary read_instances'),
        ('projection', 'chain', 'unknown_objects census'),
        ('verifier', 'chain', 'remote_unseen remote_adopt remote_mirror remote_confirm status'),
        ('operator', 'chain', 'register_remote_family unregister_remote_family'),
        ('incident_admin operator auditor', 'chain', 'foreign_object_list hold_list instance_list'),
        ('incident_admin operator auditor', 'chain', 'store_assurance token_rotation_list'),
        ('operator auditor', 'chain', 'parked_events'),
        ('auditor', 'chain', 'event_log'),
        ('incident_admin operator auditor', 'chain', 'verify verify_job status shard_status settings'),
        ('incident_admin operator auditor', 'chain', 'anchor_list family_list incident_list run_list'),
        ('api', 'quarantine', 'log_events search_events attest_event chain_status verify_chain verify_job'),
        ('api', 'quarantine', 'console_session console_overview console_files console_file'),
        ('api', 'quarantine', 'console_families console_chain mark_reviewed'),
        ('api', 'quarantine', 'sign_in_tenants sign_in_client open_session end_session'),
        ('api', 'quarantine', 'console_names console_queues console_next'),
        ('api operator', 'quarantine', 'refuse'),
        ('api operator', 'quarantine', 'history'),
        ('api', 'quarantine', 'actor_trust admit register register_batch follow list open report_damage'),
        ('api', 'quarantine', 'create_ticket create_link open_link identify reserve_objects'),
        ('api', 'quarantine', 'begin_upload upload_status reserve_part add_part cancel_upload'),
        ('operator', 'quarantine', 'resume_rechecks begin_imports finish_imports'),
        ('api operator', 'quarantine', 'show contents downloaders accept reject override rescan delete'),
        ('api operator', 'quarantine', 'change usage tenant_policy'),
        ('api', 'quarantine', 'record_refused_download delete_matching'),
        ('scanner', 'quarantine', 'delete_old_files'),
        ('api', 'quarantine', 'unlock_key unlock'),
        ('scanner', 'quarantine', 'renew_unlocks'),
        ('api scanner', 'quarantine', 'guard_scanning_off'),
        ('api scanner operator', 'quarantine', 'store_marker record_store_marked'),
        ('api scanner operator auditor', 'quarantine', 'backlog current_policy scanner_status deadline_fits'),
        ('api', 'quarantine', 'feed feed_news feed_tenant'),
        ('webhooks', 'chain', 'require_binary'),
        ('webhooks', 'quarantine', 'claim_webhooks finish_webhook webhook_list'),
        ('operator', 'quarantine', 'add_webhook remove_webhook pause_webhook resume_webhook replay_webhook'),
        ('operator', 'quarantine', 'rotate_webhook webhook_list'),
        ('scanner', 'quarantine', 'guard_deadline report_scanner retire_scanner claim settle defer'),
        ('scanner', 'quarantine', 'requeue_unscanned expire claim_deletions finish_deletions'),
        ('operator', 'quarantine', 'set_policy create_tenant set_tenant create_key revoke_key'),
        ('operator', 'quarantine', 'place_hold release_hold rescan_matching'),
        ('operator', 'quarantine', 'stray_objects adopt_object discard_objects'),
        ('operator', 'quarantine', 'file_status files_on_hold hold_list key_list pending_deletions tenant_list')
    ) as expected (roles, schema, names),
        string_to_table(roles, ' ') as role,
        string_to_table(names, ' ') as name
$$, 'each role may use exactly these functions and views');

select is_empty($$
    select relname, rolname from pg_class, pg_roles
    where relnamespace::regnamespace::text in ('chain', 'quarantine') and relkind = 'v'
        and rolname ~ '^lazaretto_(?!owner)'
        and has_table_privilege(pg_roles.oid, pg_class.oid, 'insert, update, delete')
$$, 'no role writes through a view');

select * from finish();
