# Alerts on the metrics of `stripecast monitor collect`. List this file under rule_files.
# The times suit a collector that polls at least every 5 minutes.
groups:
  - name: stripecast
    rules:
      - alert: StripecastCollectorStopped
        expr: time() - max by (filesystem) (last_over_time(stripecast_collector_timestamp_seconds[1d])) > 900
        labels: {severity: warning}
        annotations:
          summary: "No new metrics of {{ $labels.filesystem }} for 15 minutes. Check its collector."

      - alert: StripecastSourceStale
        expr: >
          max by (filesystem, source) (
            stripecast_collector_timestamp_seconds
            - ignoring (source) group_right stripecast_source_last_success_timestamp_seconds
            - stripecast_source_stale_after_seconds
          ) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} of {{ $labels.filesystem }} is stale. summary.json has its last error."

      - alert: StripecastTargetDown
        expr: max by (filesystem, target) (stripecast_target_health{state="down"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.target }} of {{ $labels.filesystem }} is down."

      - alert: StripecastTargetSlowOrFull
        expr: max by (filesystem, target, state) (stripecast_target_health{state=~"slow|full"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} of {{ $labels.filesystem }} is {{ $labels.state }}."

      # One alert for each change, however many patterns it has. It ends a day after it was found.
      - alert: StripecastLastingSlowdown
        expr: >
          min by (filesystem, change) (stripecast_change_speed_ratio) < 1
          and on (filesystem, change) time() - stripecast_change_detected_timestamp_seconds < 86400
        labels: {severity: warning}
        annotations:
          summary: "Some runs on {{ $labels.filesystem }} have had {{ $value | humanizePercentage }} of their former speed for days. See stripecast monitor report."

      - alert: StripecastPredictionsMiss
        expr: >
          max by (filesystem) (
            stripecast_prediction_coverage_ratio{predictor="levels", span="30d"} < 0.65
            and stripecast_predictions >= 100
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The 80% range holds only {{ $value | humanizePercentage }} of the runs on {{ $labels.filesystem }}."

      - alert: StripecastAdviceLosesTime
        expr: max by (filesystem) (stripecast_time_saved_seconds{bound="high"}) < 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Jobs that followed the advice on {{ $labels.filesystem }} got slower. Calibrate and train again."
