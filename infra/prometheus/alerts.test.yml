# promtool test rules alerts.test.yml. Samples are a minute apart. ALERTS holds what is pending or firing.
rule_files: [alerts.yml]

tests:
  - name: a healthy installation raises nothing, through a restart and a short rush
    interval: 1m
    input_series:
      - {series: 'lazaretto_role{role="api"}', values: 1x90}
      - {series: 'lazaretto_role{role="scanner"}', values: 1x80 stale _ 1x8}
      - {series: 'lazaretto_role{role="webhooks"}', values: 1x90}
      - {series: 'lazaretto_role{role="drainer"}', values: 1x90}
      - {series: 'lazaretto_role{role="verifier"}', values: 1x90}
      - {series: 'lazaretto_role{role="archiver"}', values: 1x90}
      - {series: 'lazaretto_role{role="emitter"}', values: 1x90}
      - {series: lazaretto_database_up, values: 1x80 0 1x9}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="201"}', values: 0+100x90}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="503"}', values: 0x79 200x10}
      - {series: 'lazaretto_http_requests_total{route="/v1/chain/status",status="503"}', values: 0+50x90}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="500"}', values: 3x90}
      - {series: lazaretto_stuck_webhooks, values: 0x70 1x19}
      - {series: lazaretto_backlog_late, values: 0x90}
      - {series: lazaretto_scanner_fit, values: 1x79 0x3 1x7}
      - {series: lazaretto_definitions_aging, values: 0x70 1x19}
      - {series: lazaretto_scanning_off, values: 0x90}
      - {series: lazaretto_rechecks_paused, values: 0x90}
      - {series: 'lazaretto_scan_outcomes_total{outcome="infected",reason="malware_detected"}', values: 0+1x90}
      - {series: 'lazaretto_scan_outcomes_total{outcome="error",reason="object_missing"}', values: 2x90}
      - {series: 'lazaretto_scan_outcomes_total{outcome="deferred",reason="fault"}', values: 9x80 10x9}
      - {series: lazaretto_damaged_objects_total, values: 1x80 0x9}
      - {series: 'lazaretto_chain_breached{family="files"}', values: 0x90}
      - {series: 'lazaretto_chain_breaches_total{family="files"}', values: 0x90}
      - {series: 'lazaretto_chain_failing{family="files"}', values: 0x79 1x3 0x7}
      - {series: 'lazaretto_chain_parked_events{family="files"}', values: 0x90}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[20m])
        eval_time: 90m
        exp_samples: []

  - name: a role that runs nowhere is named, and one that has another replica is not
    interval: 1m
    input_series:
      - {series: 'lazaretto_role{role="api",instance="a"}', values: 1x5 stale}
      - {series: 'lazaretto_role{role="api",instance="b"}', values: 1x20}
      - {series: 'lazaretto_role{role="scanner"}', values: 1x20}
      - {series: 'lazaretto_role{role="webhooks"}', values: 1x20}
      - {series: 'lazaretto_role{role="drainer"}', values: 1x20}
      - {series: 'lazaretto_role{role="archiver"}', values: 1x20}
      - {series: 'lazaretto_role{role="emitter"}', values: 1x5 stale}
    alert_rule_test:
      - alertname: LazarettoRoleMissing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, role: emitter}
            exp_annotations:
              summary: No process runs the role emitter.
              runbook: docs/how-to/runbook.md#a-role-is-missing
          - exp_labels: {severity: critical, role: verifier}
            exp_annotations:
              summary: No process runs the role verifier.
              runbook: docs/how-to/runbook.md#a-role-is-missing

  - name: each fault that lasts fires its alert
    interval: 1m
    input_series:
      - {series: lazaretto_database_up, values: 1x9 0x40}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="201"}', values: 0+90x50}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="503"}', values: 0+10x50}
      - {series: 'lazaretto_http_requests_total{route="/v1/files",status="500"}', values: 1x45 2x4}
      - {series: lazaretto_stuck_webhooks, values: 0x9 1x40}
      - {series: lazaretto_backlog_late, values: 0x9 1x40}
      - {series: lazaretto_scanner_fit, values: 1x9 0x40}
      - {series: lazaretto_definitions_aging, values: 0x9 1x40}
      - {series: lazaretto_scanning_off, values: 0x49 1}
      - {series: lazaretto_removing_off, values: 0x9 1x40}
      - {series: lazaretto_failed_removals_total, values: 0x9 1x19 2x20}
      - {series: lazaretto_rechecks_paused, values: 0x49 1}
      - {series: 'lazaretto_scan_outcomes_total{outcome="deferred",reason="fault"}', values: _x45 5x5}
      - {series: lazaretto_damaged_objects_total, values: 0x49 1}
      - {series: 'lazaretto_chain_parked_events{family="audit"}', values: 0x9 1x40}
      - {series: 'lazaretto_chain_successions_total{family="audit"}', values: 0x49 1}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing", alertname!="LazarettoRoleMissing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="LazarettoDatabaseUnreachable"}', value: 1}
          - {labels: '{alertname="LazarettoRequestsRefused"}', value: 1}
          - {labels: '{alertname="LazarettoRequestsFailing"}', value: 1}
          - {labels: '{alertname="LazarettoWebhooksStuck"}', value: 1}
          - {labels: '{alertname="LazarettoBacklogLate"}', value: 1}
          - {labels: '{alertname="LazarettoScannerUnfit"}', value: 1}
          - {labels: '{alertname="LazarettoDefinitionsStale"}', value: 1}
          - {labels: '{alertname="LazarettoScanningOff"}', value: 1}
          - {labels: '{alertname="LazarettoRemovingOff"}', value: 1}
          - {labels: '{alertname="LazarettoRemovalsFailing"}', value: 1}
          - {labels: '{alertname="LazarettoRechecksPaused"}', value: 1}
          - {labels: '{alertname="LazarettoScansFaulting"}', value: 1}
          - {labels: '{alertname="LazarettoObjectDamaged"}', value: 1}
          - {labels: '{alertname="LazarettoEventsParked"}', value: 1}
          - {labels: '{alertname="LazarettoChainReplaced"}', value: 1}

  - name: the first error of a reason counts, as does a later one
    interval: 1m
    input_series:
      - {series: 'lazaretto_scan_outcomes_total{outcome="error",reason="object_missing"}', values: _x80 1x10}
      - {series: 'lazaretto_scan_outcomes_total{outcome="error",reason="scan_engine_error"}', values: 1x80 2x9}
    promql_expr_test:
      - expr: count by (alertname, reason) (ALERTS{alertstate="firing", reason!=""})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="LazarettoFilesEndInError",reason="object_missing"}', value: 1}
          - {labels: '{alertname="LazarettoFilesEndInError",reason="scan_engine_error"}', value: 1}

  - name: a breach fires once, and also when the database hides it
    interval: 1m
    input_series:
      - {series: 'lazaretto_chain_breached{family="files"}', values: 1x30}
      - {series: 'lazaretto_chain_failing{family="files"}', values: 1x30}
      - {series: 'lazaretto_chain_breached{family="audit"}', values: 0x30}
      - {series: 'lazaretto_chain_breaches_total{family="audit"}', values: 0x28 1x1}
      - {series: 'lazaretto_chain_breached{family="access"}', values: 0x30}
      - {series: 'lazaretto_chain_failing{family="access"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname, family) (ALERTS{alertstate="firing", family!=""})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LazarettoChainBreached",family="files"}', value: 1}
          - {labels: '{alertname="LazarettoChainBreached",family="audit"}', value: 1}
          - {labels: '{alertname="LazarettoChainFailing",family="access"}', value: 1}
