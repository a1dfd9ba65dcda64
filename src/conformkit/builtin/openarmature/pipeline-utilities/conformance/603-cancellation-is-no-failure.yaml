state:
  fields:
    max_retries_remaining: {type: int, default: 1}
    paid: {type: bool, default: false}
entry: order
edges:
  - {from: order, to: END}

cases:
  - name: for_retry
    nodes:
      order:
        parallel_branches:
          branches:
            payment:
              call: &pay {sleep_ms: 200, update: {paid: true}}
              middleware:
                - type: retry
                  classifier: {type: state_aware_max_retries_remaining}
                  backoff: {type: deterministic, seconds: 0}
                - {type: trace_recorder, name: attempts}
            stock: &sold_out
              call: {sleep_ms: 20, raises: sold out}
    expected_error: {category: parallel_branches_branch_failed, carries: {branch_name: stock}}
    expected:
      trace_records: {attempts: [{post_seen: false}]}

  - name: for_isolation
    nodes:
      order:
        parallel_branches:
          branches:
            payment:
              call: *pay
              middleware:
                - {type: failure_isolation, event_name: unpaid, degraded_update: {paid: false}}
            stock: *sold_out
    expected_error: {category: parallel_branches_branch_failed, carries: {branch_name: stock}}
    expected:
      no_failure_isolation_event: true
