global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: meshstream
    # Under Compose, a service's name resolves to each of its replicas.
    dns_sd_configs:
      - type: A
        port: 9400
        refresh_interval: 10s
        names:
          - tokenizer
          - svm-scorer
          - neighbor-finder
          - prc-fetcher
          - ranker
          - malignancy-tagger
          - scoreboard
          - indexer
          - gateway
          - feeder
    # Plain processes list themselves in this folder, given as MESHSTREAM_METRICS_TARGETS.
    file_sd_configs:
      - files: [targets/*.json]
        refresh_interval: 10s
