grant usage on schema chain to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_logger;

grant execute on function chain.require_binary to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;

grant execute on function chain.canonical to
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_logger;

grant execute on function chain.log, chain.log_batch, chain.append to lazaretto_logger;

grant execute on function chain.attest to lazaretto_logger, lazaretto_auditor;

grant execute on function chain.shards_to_drain, chain.drain to lazaretto_drainer;

grant execute on function chain.refuse_emitting_verifier to lazaretto_verifier, lazaretto_emitter;

grant execute on function
chain.register_key,
chain.begin_genesis,
chain.anchors_due,
chain.anchor_append,
chain.anchor_submit
to lazaretto_emitter;

grant execute on function
chain.verifier_work,
chain.read_events,
chain.read_anchors,
chain.census,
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
chain.close_epoch,
chain.bind_logger,
chain.unbind_logger,
chain.retry_parked,
chain.dismiss_parked
to lazaretto_operator;

grant execute on function chain.verify, chain.verify_job to
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;

grant execute on function chain.incident_resolve to lazaretto_incident_admin;

grant select on
chain.anchor_list,
chain.family_list,
chain.incident_list,
chain.run_list,
chain.settings,
chain.shard_status,
chain.status
to lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;

grant select on chain.event_log to lazaretto_auditor;

grant select on chain.parked_events to lazaretto_operator, lazaretto_auditor;

grant select on chain.incident_evidence to lazaretto_incident_admin;
