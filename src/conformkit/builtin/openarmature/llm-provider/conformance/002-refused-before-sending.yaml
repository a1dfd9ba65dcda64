mock_provider: {responses: []}

cases:
  - name: anthropic_does_not_stream
    spec_versions: {until: "0.121.0"}
    mapping: anthropic
    call: &streamed
      operation: complete
      messages: [{role: user, content: Hi}]
      config: {max_tokens: 16}
      stream: true
    expected_wire_request_count: 0
    expected: &refused
      raises: {category: provider_invalid_request}

  - name: gemini_does_not_stream
    spec_versions: {until: "0.121.0"}
    mapping: gemini
    call: *streamed
    expected_wire_request_count: 0
    expected: *refused

  - name: a_response_schema_is_an_object
    call:
      operation: complete
      messages: [{role: user, content: Hi}]
      response_schema: {type: array}
    expected_wire_request_count: 0
    expected: *refused

  - name: an_extra_of_true_conflicts_with_one
    call:
      operation: complete
      messages: [{role: user, content: Hi}]
      config: {seed: 1, extras: {seed: true}}
    expected_wire_request_count: 0
    expected: *refused
