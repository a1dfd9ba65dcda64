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
    observers:
      - {name: log, attach: graph, target: outer, behavior: record}
    expected:
      suspended_state: *unpaid
      observer_events:
        log: [{phase: started}, {phase: suspended}]

  - name: middleware_may_not_suspend_after_it
    nodes:
      gate:
        update: {paid: true}
        middleware_suspends_afterwards: {signal_id: approval}
    expected:
      error: {category: suspension_in_unsupported_context}

  - name: its_siblings_are_cancelled
    nodes:
      gate:
        parallel_branches:
          branches:
            payment: {subgraph: payment}
            approval: {subgraph: approval}
    subgraphs:
      payment:
        state: &nothing {fields: {}}
        entry: wait
        nodes:
          wait: {sleep_ms: 500}
          charge: {update: {}}
        edges:
          - {from: wait, to: charge}
          - {from: charge, to: END}
      approval:
        state: *nothing
        entry: ask
        nodes:
          ask: {suspend_with_descriptor: {signal_id: approval}}
        edges:
          - {from: ask, to: END}
    expected:
      suspending_node: gate
      invariants: {charge_node_events_count: 0}
