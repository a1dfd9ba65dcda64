state:
  fields:
    summary: {type: string, default: ""}
entry: summarise
edges:
  - {from: summarise, to: END}
middleware:
  per_node:
    summarise:
      - &gates
        type: failure_isolation
        event_name: summary_skipped
        degraded_update: {summary: unavailable}
        catch: [provider_unavailable, provider_rate_limit]
        predicate: {matches_category: provider_rate_limit}

cases:
  - name: one_gate_is_not_enough
    nodes:
      summarise:
        flaky: {failure_sequence: [{category: provider_unavailable, message: restarting}]}
    expected_error: {category: provider_unavailable, raised_from: summarise}

  - name: nor_is_the_other
    middleware:
      per_node:
        summarise:
          - {<<: *gates, catch: [provider_unavailable]}
    nodes:
      summarise:
        flaky: {failure_sequence: [{category: provider_rate_limit, message: slow down}]}
    expected_error: {category: provider_rate_limit, raised_from: summarise}

  - name: an_empty_catch_passes_nothing
    middleware:
      per_node:
        summarise:
          - {<<: *gates, catch: []}
    nodes:
      summarise:
        flaky: {failure_sequence: [{category: provider_rate_limit, message: slow down}]}
    expected_error: {category: provider_rate_limit, raised_from: summarise}

  - name: both_are
    nodes:
      summarise:
        flaky: {failure_sequence: [{category: provider_rate_limit, message: slow down}]}
    expected:
      final_state: {summary: unavailable}
