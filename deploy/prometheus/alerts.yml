groups:
  - name: meshstream
    rules:
      # A dead process takes its series with it, so the other rules cannot see it.
      - alert: MeshstreamServiceDown
        expr: >-
          count by (service) (last_over_time(meshstream_ready[1d]))
          unless on (service) meshstream_ready == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} has no ready replica. Its log and /readyz say why."

      # By replica, since a working one would hide a stuck one in a sum. The gateway's count
      # stands in where no replica reports: for a stage that is stopped, or has no partitions.
      - alert: MeshstreamStageStalled
        expr: >-
          (meshstream_consumer_lag_records > 0 and rate(meshstream_records_in_total[5m]) == 0)
          or on (service) max by (service) (meshstream_stage_stalled_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} has records waiting and takes none."

      - alert: MeshstreamLagGrowing
        expr: >-
          sum by (service) (meshstream_consumer_lag_records) > 1000
          and sum by (service) (deriv(meshstream_consumer_lag_records[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is falling behind. Add a replica."

      - alert: MeshstreamDeadLetters
        expr: sum by (service) (increase(meshstream_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} set records aside. See `meshstream dead-letters list`."

      - alert: MeshstreamMicroFFalling
        expr: >-
          max(meshstream_scoreboard_latest_micro_f_ratio{traffic="real"})
          < max(meshstream_scoreboard_micro_f_ratio{traffic="real"}) - 0.05
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The latest week's micro-F is over 0.05 below that of all weeks. Consider retraining."
