cases:
  - name: a_loading_model_and_no_lasting_failure
    mock_provider:
      responses:
        - {status: 503, body: {error: {type: model_not_loaded, message: The model is not loaded yet.}}}
        - {status: 401, body: &failed {error: {message: It failed.}}}
        - {status: 404, body: {error: {code: model_not_found, message: The model does not exist.}}}
        - body: {choices: []}
    calls:
      - <<: &call
          operation: complete
          messages: &hi [{role: user, content: Hi}]
          retry: &thrice {max_attempts: 3, backoff: {type: deterministic, seconds: 0}}
        expected: {raises: {category: provider_authentication}}
      - {<<: *call, expected: {raises: {category: provider_invalid_model}}}
      - {<<: *call, expected: {raises: {category: provider_invalid_response}}}

  - name: the_classifier_decides
    mock_provider:
      responses: [{status: 401, body: *failed}, &outage {status: 500, body: *failed}]
    call:
      operation: complete
      messages: *hi
      retry: {<<: *thrice, classifier: {transient_categories: [provider_authentication]}}
    expected: &unavailable {raises: {category: provider_unavailable}}

  - name: one_attempt_is_no_retry
    mock_provider: {responses: [*outage]}
    call: {operation: complete, messages: *hi, retry: {max_attempts: 1}}
    expected: *unavailable

  - name: reasks_and_outages_share_the_budget
    mock_provider:
      responses:
        - *outage
        - &wrong {body: {choices: [{message: {role: assistant, content: " no\n"}, finish_reason: stop}]}}
        - *wrong
    call:
      operation: complete
      messages: *hi
      response_schema: {type: object}
      retry: {<<: *thrice, reask: {template: " Again.\n"}}
    expected:
      raises: {category: structured_output_invalid}
      wire_requests:
        - appended_messages: []
        - appended_messages: []
        - appended_messages: [{role: assistant, content: " no\n"}, {role: user, content: " Again.\n"}]

  - name: no_correction_without_an_attempt
    mock_provider: {responses: [*wrong]}
    call:
      operation: complete
      messages: *hi
      response_schema: {type: object}
      retry: {max_attempts: 1, reask: {template: Again.}}
    expected:
      raises: {category: structured_output_invalid}

  - name: an_override_merges_key_by_key
    mock_provider:
      responses: [*outage, *outage, *outage]
    call:
      operation: complete
      messages: *hi
      config: {temperature: 1, seed: 1, extras: {top_k: 1, min_p: 1}}
      retry:
        <<: *thrice
        per_attempt_override: [{temperature: 0, extras: {top_k: 2}}, {seed: null, top_p: 0.5}]
    expected_wire_request:
      - &base {model: test-model, messages: *hi, temperature: 1, seed: 1, top_k: 1, min_p: 1}
      - {<<: *base, temperature: 0, top_k: 2}
      - {<<: *base, top_p: 0.5}
    expected: *unavailable
