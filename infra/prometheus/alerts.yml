# For one installation. Each `runbook` is a section of docs/how-to/runbook.md.
groups:
  - name: lazaretto-service
    rules:
      - alert: LazarettoRoleMissing
        expr: |
          absent(lazaretto_role{role="api"})
          or absent(lazaretto_role{role="scanner"})
          or absent(lazaretto_role{role="webhooks"})
          or absent(lazaretto_role{role="drainer"})
          or absent(lazaretto_role{role="verifier"})
          or absent(lazaretto_role{role="archiver"})
          or absent(lazaretto_role{role="emitter"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No process runs the role {{ $labels.role }}."
          runbook: docs/how-to/runbook.md#a-role-is-missing

      - alert: LazarettoDatabaseUnreachable
        expr: lazaretto_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use the database."
          runbook: docs/how-to/runbook.md#the-database-is-unreachable

      # On those two routes, a 503 is an answer about the chain.
      - alert: LazarettoRequestsRefused
        expr: |
          sum(rate(lazaretto_http_requests_total{status="503", route!~"/v1/chain/(status|attest)"}[5m]))
          / sum(rate(lazaretto_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of requests get a 503, from overload or an outage."
          runbook: docs/how-to/runbook.md#requests-are-refused

      - alert: LazarettoRequestsFailing
        expr: sum by (route) (rate(lazaretto_http_requests_total{status="500"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Requests to {{ $labels.route }} end in an internal error."
          runbook: docs/how-to/runbook.md#requests-fail

      - alert: LazarettoWebhooksStuck
        expr: max(lazaretto_stuck_webhooks) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "A webhook endpoint is not getting its events."
          runbook: docs/how-to/runbook.md#a-webhook-is-stuck

  - name: lazaretto-files
    rules:
      - alert: LazarettoBacklogLate
        expr: max(lazaretto_backlog_late) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Uploads wait for a verdict longer than backlog_warn_age."
          runbook: docs/how-to/runbook.md#the-backlog-grows

      - alert: LazarettoScannerUnfit
        expr: lazaretto_scanner_fit == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The scanner {{ $labels.instance }} is unfit, and gets no files."
          runbook: docs/how-to/runbook.md#a-scanner-is-unfit

      - alert: LazarettoDefinitionsStale
        expr: lazaretto_definitions_aging == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The definitions of {{ $labels.instance }} are older than definitions_warn_age."
          runbook: docs/how-to/runbook.md#definitions-go-stale

      - alert: LazarettoScanningOff
        expr: max(lazaretto_scanning_off) == 1
        labels: {severity: critical}
        annotations:
          summary: "Policy lets files through unscanned."
          runbook: docs/how-to/runbook.md#scanning-is-off

      - alert: LazarettoRemovingOff
        expr: max(lazaretto_removing_off) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "No bytes are being removed, not even those of deleted files."
          runbook: docs/how-to/runbook.md#after-a-restore

      # A removal is tried again at least every 21 minutes, so one that failed only once does not last this long.
      - alert: LazarettoRemovalsFailing
        expr: sum(increase(lazaretto_failed_removals_total[25m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The store keeps bytes that should have been removed."
          runbook: docs/how-to/runbook.md#removals-fail

      - alert: LazarettoRechecksPaused
        expr: max(lazaretto_rechecks_paused) == 1
        labels: {severity: warning}
        annotations:
          summary: "A burst of detections among clean files has paused rechecks."
          runbook: docs/how-to/runbook.md#rechecks-are-paused

      # A reason's series begins at one, which `increase` does not see.
      - alert: LazarettoFilesEndInError
        expr: |
          sum by (reason) (
            increase(lazaretto_scan_outcomes_total{outcome="error"}[1h]) > 0
            or lazaretto_scan_outcomes_total{outcome="error"} unless lazaretto_scan_outcomes_total offset 1h
          )
        labels: {severity: warning}
        annotations:
          summary: "Files have ended as error, with the reason {{ $labels.reason }}."
          runbook: docs/how-to/runbook.md#files-end-as-error

      # A file that runs out of attempts gets no last pass, so the rule above does not see it.
      - alert: LazarettoScansFaulting
        expr: |
          sum(
            lazaretto_scan_outcomes_total{reason="fault"} unless lazaretto_scan_outcomes_total offset 1h
            or increase(lazaretto_scan_outcomes_total{reason="fault"}[1h])
          ) >= 4
        labels: {severity: warning}
        annotations:
          summary: "Scans keep breaking off or timing out, which uses up their files' attempts."
          runbook: docs/how-to/runbook.md#files-end-as-error

      - alert: LazarettoObjectDamaged
        expr: sum(increase(lazaretto_damaged_objects_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A download found its object altered or missing."
          runbook: docs/how-to/runbook.md#an-object-is-damaged

  - name: lazaretto-chain
    rules:
      # The counter is the verifier's own word, for a database that will not record the incident.
      - alert: LazarettoChainBreached
        expr: |
          max by (family) (lazaretto_chain_breached == 1 or increase(lazaretto_chain_breaches_total[15m]) > 0)
        labels: {severity: critical}
        annotations:
          summary: "The audit chain {{ $labels.family }} is breached."
          runbook: docs/how-to/runbook.md#the-chain-is-breached

      - alert: LazarettoChainReplaced
        expr: max by (family) (increase(lazaretto_chain_successions_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The audit chain {{ $labels.family }} was sealed, and a successor has taken its place."
          runbook: docs/how-to/runbook.md#the-chain-was-replaced

      - alert: LazarettoChainFailing
        expr: max by (family) (lazaretto_chain_failing == 1 unless lazaretto_chain_breached == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The audit chain {{ $labels.family }} is not being chained, verified or anchored."
          runbook: docs/how-to/runbook.md#the-chain-falls-behind

      - alert: LazarettoEventsParked
        expr: max by (family) (lazaretto_chain_parked_events) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Events of {{ $labels.family }} wait for an operator."
          runbook: docs/how-to/runbook.md#events-are-parked
