# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a service that dies or waits is down, unless another replica is ready
    interval: 1m
    input_series:
      - {series: 'meshstream_ready{service="ranker",instance="a"}', values: 1x5 stale}
      - {series: 'meshstream_ready{service="indexer",instance="b"}', values: 1x5 0x20}
      - {series: 'meshstream_ready{service="tokenizer",instance="c"}', values: 1x5 stale}
      - {series: 'meshstream_ready{service="tokenizer",instance="d"}', values: 1x25}
    alert_rule_test:
      - {eval_time: 9m, alertname: MeshstreamServiceDown}
      - eval_time: 12m
        alertname: MeshstreamServiceDown
        exp_alerts:
          - exp_labels: {service: ranker, severity: critical}
            exp_annotations: {summary: ranker has no ready replica. Its log and /readyz say why.}
          - exp_labels: {service: indexer, severity: critical}
            exp_annotations: {summary: indexer has no ready replica. Its log and /readyz say why.}

  - name: a stage with work that takes none is stalled, and an idle or a busy one is not
    interval: 1m
    input_series:
      - {series: 'meshstream_consumer_lag_records{service="ranker"}', values: 40x20}
      - {series: 'meshstream_records_in_total{service="ranker"}', values: 0+9x5 45x15}
      - {series: 'meshstream_consumer_lag_records{service="tokenizer"}', values: 0x20}
      - {series: 'meshstream_records_in_total{service="tokenizer"}', values: 45x20}
      - {series: 'meshstream_consumer_lag_records{service="svm-scorer"}', values: 40x20}
      - {series: 'meshstream_records_in_total{service="svm-scorer"}', values: 0+9x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: MeshstreamStageStalled}
      - eval_time: 16m
        alertname: MeshstreamStageStalled
        exp_alerts:
          - exp_labels: {service: ranker, severity: critical}
            exp_annotations: {summary: ranker has records waiting and takes none.}

  - name: a stage with work and no worker is stalled, and a stuck one alerts only once
    interval: 1m
    input_series:
      - {series: 'meshstream_stage_stalled_seconds{service="tokenizer",instance="g"}', values: 0+60x20}
      - {series: 'meshstream_stage_stalled_seconds{service="svm-scorer",instance="g"}', values: 2x20}
      - {series: 'meshstream_stage_stalled_seconds{service="ranker",instance="g"}', values: 0+60x20}
      - {series: 'meshstream_consumer_lag_records{service="ranker",instance="a"}', values: 40x20}
      - {series: 'meshstream_records_in_total{service="ranker",instance="a"}', values: 45x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MeshstreamStageStalled}
      - eval_time: 12m
        alertname: MeshstreamStageStalled
        exp_alerts:
          - exp_labels: {service: tokenizer, severity: critical}
            exp_annotations: {summary: tokenizer has records waiting and takes none.}
          - exp_labels: {service: ranker, instance: a, severity: critical}
            exp_annotations: {summary: ranker has records waiting and takes none.}

  - name: a large lag that grows alerts, and one that drains or is small does not
    interval: 1m
    input_series:
      - {series: 'meshstream_consumer_lag_records{service="ranker"}', values: 0+500x30}
      - {series: 'meshstream_consumer_lag_records{service="tokenizer"}', values: 90000-500x30}
      - {series: 'meshstream_consumer_lag_records{service="svm-scorer"}', values: 0+5x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: MeshstreamLagGrowing}
      - eval_time: 25m
        alertname: MeshstreamLagGrowing
        exp_alerts:
          - exp_labels: {service: ranker, severity: warning}
            exp_annotations: {summary: ranker is falling behind. Add a replica.}

  - name: a single dead letter alerts for a while, and a restart does not
    interval: 1m
    input_series:
      - {series: 'meshstream_dead_letters_total{service="tokenizer"}', values: 0x5 1x30}
      - {series: 'meshstream_dead_letters_total{service="ranker"}', values: 7x5 0x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: MeshstreamDeadLetters}
      - eval_time: 8m
        alertname: MeshstreamDeadLetters
        exp_alerts:
          - exp_labels: {service: tokenizer, severity: warning}
            exp_annotations:
              summary: tokenizer set records aside. See `meshstream dead-letters list`.

  - name: a fall in real traffic's micro-F alerts, and a dip or a simulation does not
    interval: 1m
    input_series:
      - {series: 'meshstream_scoreboard_micro_f_ratio{traffic="real"}', values: 0.6x160}
      - series: meshstream_scoreboard_latest_micro_f_ratio{traffic="real"}
        values: 0.57x80 0.5x80
      - {series: 'meshstream_scoreboard_micro_f_ratio{traffic="simulated"}', values: 0.9x160}
      - {series: 'meshstream_scoreboard_latest_micro_f_ratio{traffic="simulated"}', values: 0.1x160}
    alert_rule_test:
      - {eval_time: 75m, alertname: MeshstreamMicroFFalling}
      - eval_time: 150m
        alertname: MeshstreamMicroFFalling
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The latest week's micro-F is over 0.05 below that of all weeks. Consider retraining.
