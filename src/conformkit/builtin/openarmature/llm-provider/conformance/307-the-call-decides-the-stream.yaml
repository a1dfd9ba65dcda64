spec_versions: {since: "0.121.0"}

mapping: anthropic

cases:
  - name: an_extra_that_disagrees
    call: &call
      operation: complete
      stream: true
      messages: [{role: user, content: Name a sea.}]
      config: {max_tokens: 5, extras: {stream: false}}
    mock_provider: {responses: []}
    expected:
      raises: {category: provider_invalid_request}

  - name: an_extra_that_agrees
    call: {<<: *call, stream: false}
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: text, text: Baltic}], stop_reason: end_turn}}]
    expected_wire_request_absent_keys: [stream]
