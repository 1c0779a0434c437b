# Run with: promtool test rules stripecast.rules.test.yml
# Each alert has a case in which it fires, and a near miss.
rule_files: [stripecast.rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'stripecast_collector_timestamp_seconds{filesystem="live"}', values: 0+60x60}
      - {series: 'stripecast_collector_timestamp_seconds{filesystem="frozen"}', values: 0x60}
      - {series: 'stripecast_collector_timestamp_seconds{filesystem="gone"}', values: 0 stale}
      - {series: 'stripecast_source_last_success_timestamp_seconds{filesystem="live", source="a"}', values: 0+60x60}
      - {series: 'stripecast_source_last_success_timestamp_seconds{filesystem="live", source="b"}', values: 0x60}
      - {series: 'stripecast_source_last_success_timestamp_seconds{filesystem="frozen", source="a"}', values: 0x60}
      - {series: 'stripecast_source_stale_after_seconds{filesystem="live", source="a"}', values: 90x60}
      - {series: 'stripecast_source_stale_after_seconds{filesystem="live", source="b"}', values: 90x60}
      - {series: 'stripecast_source_stale_after_seconds{filesystem="frozen", source="a"}', values: 90x60}
    alert_rule_test:
      - {eval_time: 14m, alertname: StripecastCollectorStopped}
      - eval_time: 20m
        alertname: StripecastCollectorStopped
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: frozen}
            exp_annotations: {summary: No new metrics of frozen for 15 minutes. Check its collector.}
          - exp_labels: {severity: warning, filesystem: gone}
            exp_annotations: {summary: No new metrics of gone for 15 minutes. Check its collector.}
      - {eval_time: 10m, alertname: StripecastSourceStale}
      - eval_time: 20m
        alertname: StripecastSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: live, source: b}
            exp_annotations: {summary: The source b of live is stale. summary.json has its last error.}

  - interval: 1m
    input_series:
      - {series: 'stripecast_target_health{filesystem="fs", target="t0", state="up"}', values: 1x30}
      - {series: 'stripecast_target_health{filesystem="fs", target="t1", state="down"}', values: 1x30}
      - {series: 'stripecast_target_health{filesystem="fs", target="t2", state="slow"}', values: 1x30}
      - {series: 'stripecast_target_health{filesystem="fs", target="t3", state="slow"}', values: 1x5 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: StripecastTargetDown}
      - eval_time: 6m
        alertname: StripecastTargetDown
        exp_alerts:
          - exp_labels: {severity: critical, filesystem: fs, target: t1}
            exp_annotations: {summary: t1 of fs is down.}
      - eval_time: 20m
        alertname: StripecastTargetSlowOrFull
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: fs, target: t2, state: slow}
            exp_annotations: {summary: t2 of fs is slow.}

  - interval: 1m
    input_series:
      - {series: 'stripecast_change_speed_ratio{filesystem="fs", change="1", pattern="a"}', values: 0.4x9}
      - {series: 'stripecast_change_speed_ratio{filesystem="fs", change="2", pattern="a"}', values: 0.7x9}
      - {series: 'stripecast_change_speed_ratio{filesystem="fs", change="2", pattern="b"}', values: 0.5x9}
      - {series: 'stripecast_change_speed_ratio{filesystem="fs", change="3", pattern="c"}', values: 2x9}
      - {series: 'stripecast_change_detected_timestamp_seconds{filesystem="fs", change="1"}', values: -90000x9}
      - {series: 'stripecast_change_detected_timestamp_seconds{filesystem="fs", change="2"}', values: 0x9}
      - {series: 'stripecast_change_detected_timestamp_seconds{filesystem="fs", change="3"}', values: 0x9}
    alert_rule_test:
      - eval_time: 5m
        alertname: StripecastLastingSlowdown
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: fs, change: "2"}
            exp_annotations:
              summary: Some runs on fs have had 50% of their former speed for days. See stripecast monitor report.

  - interval: 1m
    input_series:
      - {series: 'stripecast_prediction_coverage_ratio{filesystem="bad", predictor="levels", span="30d"}', values: 0.5x70}
      - {series: 'stripecast_predictions{filesystem="bad", predictor="levels", span="30d"}', values: 500x70}
      - {series: 'stripecast_prediction_coverage_ratio{filesystem="new", predictor="levels", span="30d"}', values: 0.5x70}
      - {series: 'stripecast_predictions{filesystem="new", predictor="levels", span="30d"}', values: 10x70}
      - {series: 'stripecast_time_saved_seconds{filesystem="bad", bound="high"}', values: -60x70}
      - {series: 'stripecast_time_saved_seconds{filesystem="new", bound="estimate"}', values: -60x70}
      - {series: 'stripecast_time_saved_seconds{filesystem="new", bound="high"}', values: 60x70}
    alert_rule_test:
      - eval_time: 65m
        alertname: StripecastPredictionsMiss
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: bad}
            exp_annotations: {summary: The 80% range holds only 50% of the runs on bad.}
      - eval_time: 65m
        alertname: StripecastAdviceLosesTime
        exp_alerts:
          - exp_labels: {severity: warning, filesystem: bad}
            exp_annotations: {summary: Jobs that followed the advice on bad got slower. Calibrate and train again.}
