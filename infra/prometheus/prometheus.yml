# For the Compose stack, whose DNS gives one address for each replica of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: lazaretto
    dns_sd_configs:
      - names: [api, scanner, webhooks, drainer, verifier, archiver, emitter]
        type: A
        port: 8080
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
