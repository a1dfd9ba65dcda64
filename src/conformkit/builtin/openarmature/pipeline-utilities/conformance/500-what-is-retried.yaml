state:
  fields:
    answer: {type: string, default: ""}
entry: ask
edges:
  - {from: ask, to: END}
middleware:
  per_node:
    ask:
      - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}

cases:
  - name: a_model_that_is_loading
    nodes:
      ask:
        flaky:
          failure_sequence: [{category: provider_model_not_loaded, message: warming up}]
          success_update: {answer: Ready.}
    expected:
      final_state: {answer: Ready.}

  - name: not_a_transient_cause_of_another_error
    nodes:
      ask:
        flaky:
          failure_sequence:
            - category: provider_invalid_response
              message: half a reply
              cause: {category: provider_unavailable, message: connection reset}
          success_update: {answer: Ready.}
    expected_error: {category: provider_invalid_response, raised_from: ask}
