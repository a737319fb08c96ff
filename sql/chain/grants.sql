grant usage on schema chain to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor, lazaretto_logger;

grant execute on function chain.require_binary to
lazaretto_api, lazaretto_scanner, lazaretto_drainer, lazaretto_verifier, lazaretto_emitter, lazaretto_archiver,
lazaretto_incident_admin, lazaretto_operator, lazaretto_auditor;
