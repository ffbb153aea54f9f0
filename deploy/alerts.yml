# Example rules for Prometheus. They expect each node, Judge and gateway in a job named quorate.
groups:
  - name: quorate
    rules:
      - alert: QuorateDown
        expr: up{job="quorate"} == 0
        for: 1m
        annotations:
          summary: "{{ $labels.instance }} does not answer. Its log names the cause."
      - alert: QuorateNoBlocks
        expr: quorate_block_age_seconds > 60
        for: 1m
        annotations:
          summary: "{{ $labels.instance }} is behind, or the chain has halted."
      - alert: QuorateEngineDown
        expr: quorate_engine_down == 1
        annotations:
          summary: "The engine of {{ $labels.instance }} gives it no blocks. /health says why."
      - alert: QuorateIncident
        expr: quorate_incident == 1
        for: 30s
        annotations:
          summary: "The monitor of {{ $labels.instance }} sees lost quorum or disagreement."
      - alert: QuorateChainConvicted
        expr: quorate_judge_open_cases{kind=~"faulty-quorum|fork"} > 0
        annotations:
          summary: "The chain is false, and must be recovered. See 'quorate judge cases'."
      - alert: QuorateNodeConvicted
        expr: quorate_judge_open_cases{kind=~"faulty-minority|split|double-signing|wrong-job-vote"} > 0
        annotations:
          summary: "A validator is convicted. See 'quorate judge cases'."
      - alert: QuorateReportsWaiting
        expr: quorate_reports_waiting > 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} cannot deliver its reports to the Judge."
      - alert: QuoratePruningHeld
        expr: quorate_prune_lag_heights > 1000
        for: 3h
        annotations:
          summary: "{{ $labels.instance }} is not pruning. An open case may be holding it."
      - alert: QuorateDiskFilling
        expr: predict_linear(quorate_disk_free_bytes[6h], 3 * 86400) < 1e9
        for: 1h
        annotations:
          summary: "The disk of {{ $labels.instance }} will be full within three days."
      - alert: QuorateGatewayCannotVerify
        expr: increase(quorate_gateway_requests_seconds_count{status="502"}[5m]) > 0
        annotations:
          summary: "The nodes of {{ $labels.instance }} give answers that do not verify."
