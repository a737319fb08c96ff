grant usage on schema quarantine to lazaretto_api, lazaretto_scanner, lazaretto_operator, lazaretto_auditor;

grant execute on function
quarantine.actor_trust,
quarantine.identify,
quarantine.reserve_objects,
quarantine.admit,
quarantine.register,
quarantine.register_batch,
quarantine.follow,
quarantine.list,
quarantine.open,
quarantine.open_link,
quarantine.create_link,
quarantine.create_ticket,
quarantine.begin_upload,
quarantine.upload_status,
quarantine.reserve_part,
quarantine.add_part,
quarantine.cancel_upload,
quarantine.report_damage,
quarantine.record_refused_download,
quarantine.unlock_key,
quarantine.unlock,
quarantine.delete_matching
to lazaretto_api;

grant execute on function
quarantine.show,
quarantine.contents,
quarantine.downloaders,
quarantine.accept,
quarantine.reject,
quarantine.override,
quarantine.refuse,
quarantine.rescan,
quarantine.change,
quarantine.usage,
quarantine.tenant_policy,
quarantine.delete
to lazaretto_api, lazaretto_operator;

grant execute on function
quarantine.guard_deadline,
quarantine.report_scanner,
quarantine.retire_scanner,
quarantine.claim,
quarantine.settle,
quarantine.defer,
quarantine.requeue_unscanned,
quarantine.renew_unlocks,
quarantine.expire,
quarantine.delete_old_files,
quarantine.claim_deletions,
quarantine.finish_deletions
to lazaretto_scanner;

grant execute on function quarantine.guard_scanning_off to lazaretto_api, lazaretto_scanner;

grant execute on function
quarantine.store_marker,
quarantine.record_store_marked
to lazaretto_api, lazaretto_scanner, lazaretto_operator;

grant execute on function quarantine.feed, quarantine.feed_news, quarantine.feed_tenant to lazaretto_api;

grant usage on schema chain, quarantine to lazaretto_webhooks;
grant execute on function
chain.require_binary,
quarantine.claim_webhooks,
quarantine.finish_webhook
to lazaretto_webhooks;

grant select on quarantine.webhook_list to lazaretto_operator, lazaretto_webhooks;
grant execute on function
quarantine.add_webhook,
quarantine.remove_webhook,
quarantine.pause_webhook,
quarantine.resume_webhook,
quarantine.replay_webhook,
quarantine.rotate_webhook
to lazaretto_operator;

grant execute on function
quarantine.set_policy,
quarantine.create_tenant,
quarantine.set_tenant,
quarantine.create_key,
quarantine.revoke_key,
quarantine.place_hold,
quarantine.release_hold,
quarantine.rescan_matching,
quarantine.resume_rechecks,
quarantine.begin_imports,
quarantine.finish_imports,
quarantine.stray_objects,
quarantine.adopt_object,
quarantine.discard_objects
to lazaretto_operator;

grant execute on function quarantine.deadline_fits
to lazaretto_api, lazaretto_scanner, lazaretto_operator, lazaretto_auditor;
grant select on
quarantine.backlog,
quarantine.current_policy,
quarantine.scanner_status
to lazaretto_api, lazaretto_scanner, lazaretto_operator, lazaretto_auditor;

grant select on
quarantine.file_status,
quarantine.files_on_hold,
quarantine.hold_list,
quarantine.key_list,
quarantine.needed_objects,
quarantine.pending_deletions,
quarantine.tenant_list
to lazaretto_operator;

grant execute on function
quarantine.log_events,
quarantine.search_events,
quarantine.attest_event,
quarantine.event_receipt,
quarantine.file_receipt,
quarantine.export_events,
quarantine.chain_status,
quarantine.verify_chain,
quarantine.verify_job
to lazaretto_api;

grant execute on function quarantine.history to lazaretto_api, lazaretto_operator;

grant execute on function quarantine.disagreements_with_chain to lazaretto_operator;

grant execute on function
quarantine.sign_in_tenants,
quarantine.sign_in_client,
quarantine.open_session,
quarantine.end_session,
quarantine.console_session,
quarantine.console_names,
quarantine.console_queues,
quarantine.console_next,
quarantine.console_overview,
quarantine.console_files,
quarantine.console_file,
quarantine.console_families,
quarantine.console_chain,
quarantine.mark_reviewed
to lazaretto_api;

grant execute on function quarantine.erase to lazaretto_operator;
