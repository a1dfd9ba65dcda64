spec_versions: {since: "0.121.0"}

call: &call
  operation: complete
  config: {max_tokens: 5}
  messages:
    - &first {role: user, content: Ready?}
    - {role: assistant, content: [{type: text, text: Ready.}, {type: text, text: "", signature: seal}]}
    - &last {role: user, content: Go.}

cases:
  - name: gemini_gets_its_signed_text_back
    mapping: gemini
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Gone.}]}, finishReason: STOP}]}}]
    expected_wire_request_includes:
      contents: [{role: user}, {parts: [{text: Ready.}, {text: "", thoughtSignature: seal}]}, {role: user}]

  - name: anthropic_is_spared_a_foreign_one
    mapping: anthropic
    mock_provider: &anthropic
      responses: [{body: {role: assistant, content: [{type: text, text: Gone.}], stop_reason: end_turn}}]
    expected_wire_request_includes:
      messages: [{role: user}, {content: [{type: text, text: Ready., absent_keys: [signature]}]}, {role: user}]

  - name: anthropic_gets_its_signed_thinking_back
    mapping: anthropic
    call:
      <<: *call
      messages:
        - *first
        - {role: assistant, content: [{type: thinking, text: "", signature: seal}, {type: text, text: Ready.}]}
        - *last
    mock_provider: *anthropic
    expected_wire_request_includes:
      messages: [{role: user}, {content: [{thinking: "", signature: seal}, {text: Ready.}]}, {role: user}]

  - name: an_unsigned_empty_block_is_refused
    mapping: anthropic
    call:
      <<: *call
      messages: [*first, {role: assistant, content: [{type: thinking, text: ""}, {type: text, text: Ready.}]}, *last]
    mock_provider: {responses: []}
    expected:
      raises: {category: provider_invalid_request}

  - name: a_turn_that_stripping_empties_is_refused
    call:
      <<: *call
      messages: [*first, {role: assistant, content: [{type: thinking, text: Am I?, signature: seal}]}, *last]
    mock_provider: {responses: []}
    expected:
      raises: {category: provider_invalid_request}

  - name: gemini_gets_its_signed_thought_back
    mapping: gemini
    call:
      <<: *call
      messages:
        - *first
        - {role: assistant, content: [{type: thinking, text: "", signature: seal}, {type: text, text: Ready.}]}
        - *last
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Gone.}]}, finishReason: STOP}]}}]
    expected_wire_request_includes:
      contents: [{role: user}, {parts: [{text: "", thought: true, thoughtSignature: seal}, {text: Ready.}]}, {role: user}]
