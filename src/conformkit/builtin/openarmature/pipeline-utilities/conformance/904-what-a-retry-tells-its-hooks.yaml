state: {fields: {}}
entry: ask
edges:
  - {from: ask, to: END}
middleware:
  per_node:
    ask: [{type: retry, max_attempts: 3, on_retry: record}]

cases:
  - name: the_attempts_run_out
    nodes:
      ask:
        flaky:
          failure_sequence:
            - &busy {category: provider_rate_limit, message: slow down}
            - {category: provider_model_not_loaded, message: warming up}
            - {category: provider_unavailable, message: restarting}
    expected_error: {category: provider_unavailable, cause_message: restarting}
    expected:
      on_retry_calls: [{attempt_index: 0, message: slow down}, {attempt_index: 1, message: warming up}]
      backoff_calls: [0, 1]

  - name: a_failure_is_not_transient
    nodes:
      ask:
        flaky: {failure_sequence: [*busy, {category: provider_authentication, message: key revoked}]}
    expected_error: {category: provider_authentication}
    expected:
      on_retry_calls: [{attempt_index: 0, message: slow down}]
      backoff_calls: [0]
