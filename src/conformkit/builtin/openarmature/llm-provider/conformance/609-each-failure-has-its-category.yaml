cases:
  - name: openai
    mock_provider:
      responses:
        - {status: 403, body: &failed {error: {message: It failed.}}}
        - {status: 400, body: *failed}
        - {status: 502}
        - {status: 503, body: *failed}
        - body: {choices: []}
        - body: {choices: [{finish_reason: stop}]}
        - body: [1]
        - {status: 200}
    calls:
      - <<: &call {operation: complete, messages: [{role: user, content: Hi}], config: {max_tokens: 16}}
        expected: &unauthorized {raises: {category: provider_authentication}}
      - {<<: *call, expected: {raises: {category: provider_invalid_request}}}
      - {<<: *call, expected: &unavailable {raises: {category: provider_unavailable}}}
      - {<<: *call, expected: *unavailable}
      - {<<: *call, expected: &invalid {raises: {category: provider_invalid_response}}}
      - {<<: *call, expected: *invalid}
      - {<<: *call, expected: *invalid}
      - {<<: *call, expected: *invalid}

  - name: openai_refuses_an_image
    mock_provider:
      responses:
        - status: 400
          body:
            error: {message: This model does not support image inputs., code: image_content_not_supported}
    call:
      operation: complete
      messages: [{role: user, content: [{type: image, source: {type: url, url: "https://a.invalid/a.png"}}]}]
    expected:
      raises: {category: provider_unsupported_content_block}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - {connection_failure: true}
        - {status: 502}
        - body: {role: assistant, stop_reason: end_turn}
    calls:
      - {<<: *call, expected: *unavailable}
      - {<<: *call, expected: *unavailable}
      - {<<: *call, expected: *invalid}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - {status: 401, body: {error: {code: 401, message: It failed., status: UNAUTHENTICATED}}}
        - {status: 504, body: {error: {code: 504, message: It failed., status: DEADLINE_EXCEEDED}}}
        - {connection_failure: true}
        - body: {candidates: 7}
    calls:
      - {<<: *call, expected: *unauthorized}
      - {<<: *call, expected: *unavailable}
      - {<<: *call, expected: *unavailable}
      - {<<: *call, expected: *invalid}

  - name: a_failing_server_is_not_ready
    mock_provider:
      health_endpoint: {status: 500, body: *failed}
    call: {operation: ready}
    expected: *unavailable

  - name: a_model_with_a_longer_name_is_another
    mock_provider:
      health_endpoint:
        body: {object: list, data: [{id: test-model-2, object: model}]}
    call: {operation: ready}
    expected:
      raises: {category: provider_invalid_model}
