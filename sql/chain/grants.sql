grant usage on schema chain to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_logger, lazaretto_projection;

grant execute on function chain.require_binary to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_projection;

grant execute on function chain.canonical to
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_logger;

grant execute on function chain.log, chain.log_batch, chain.append to lazaretto_logger;

grant execute on function chain.attest to lazaretto_logger, lazaretto_auditor;

grant execute on function chain.shards_to_drain, chain.drain to lazaretto_drainer;

grant execute on function chain.refuse_emitting_verifier, chain.report_store to lazaretto_verifier, lazaretto_emitter;

grant execute on function
chain.register_key,
chain.rotate_key,
chain.begin_genesis,
chain.anchors_due,
chain.anchor_token,
chain.record_transitions,
chain.anchor_append,
chain.anchor_submit
to lazaretto_emitter;

grant execute on function
chain.read_events,
chain.read_anchors,
chain.read_hashes,
chain.read_trees,
chain.read_erasure,
chain.read_erasures,
chain.read_purge_boundary,
chain.read_instances,
chain.unknown_objects,
chain.census
to lazaretto_verifier, lazaretto_projection;

grant execute on function chain.read_log, chain.refuse_emitting_verifier to lazaretto_projection;

grant execute on function
chain.verifier_work,
chain.remote_unseen,
chain.remote_adopt,
chain.remote_mirror,
chain.remote_confirm,
chain.report_objects,
chain.checkpoint_acquire,
chain.checkpoint_advance,
chain.run_record,
chain.incident_latch,
chain.anchor_confirm,
chain.job_claim,
chain.job_heartbeat,
chain.job_finish,
chain.reap
to lazaretto_verifier;

grant execute on function
chain.set_policy,
chain.register_family,
chain.register_remote_family,
chain.unregister_remote_family,
chain.close_epoch,
chain.enable_proofs,
chain.set_retention,
chain.place_hold,
chain.release_hold,
chain.rotate_token,
chain.bind_logger,
chain.unbind_logger,
chain.retry_parked,
chain.dismiss_parked
to lazaretto_operator;

grant execute on function chain.verify, chain.verify_job to
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;

grant execute on function chain.incident_resolve, chain.acknowledge_objects, chain.succeed to lazaretto_incident_admin;

grant execute on function
chain.archiver_work,
chain.archive,
chain.erase_due,
chain.propose_boundaries,
chain.purge
to lazaretto_archiver;

grant execute on function chain.export_header, chain.export_purged, chain.export_tenant to lazaretto_auditor;

grant select on
chain.anchor_list,
chain.erasure_list,
chain.family_list,
chain.foreign_object_list,
chain.hold_list,
chain.incident_list,
chain.instance_list,
chain.store_assurance,
chain.token_rotation_list,
chain.run_list,
chain.settings,
chain.shard_status,
chain.status
to lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;

grant select on chain.status to lazaretto_verifier;

grant select on chain.event_log to lazaretto_auditor;

grant select on chain.parked_events to lazaretto_operator, lazaretto_auditor;

grant select on chain.incident_evidence to lazaretto_incident_admin;
