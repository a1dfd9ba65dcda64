state:
  fields:
    max_retries_remaining: {type: int, default: 1}
    paid: {type: bool, default: false}
entry: gate
edges:
  - {from: gate, to: END}

cases:
  - name: its_update_is_ignored
    nodes:
      gate:
        suspend_with_descriptor: {signal_id: approval}
        update: {paid: true}
    invocations:
      - expected:
          suspended_state: &unpaid {max_retries_remaining: 1, paid: false}
      - resume_invocation: <from previous suspended outcome>
        signal_payload: {}
        expected:
          final_state: *unpaid
          execution_order: []

  - name: middleware_lets_it_through
    nodes:
      gate:
        middleware:
          - {type: failure_isolation, event_name: waved_through, degraded_update: {paid: true}}
          - type: retry
            classifier: {type: state_aware_max_retries_remaining}
            backoff: {type: deterministic, seconds: 0}
        suspend_with_descriptor: {signal_id: approval}
    expected:
      suspended_state: *unpaid
      observer_events: [{phase: started}, {phase: suspended}]
