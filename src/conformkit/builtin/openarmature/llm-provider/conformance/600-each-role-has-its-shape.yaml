mock_provider:
  responses:
    - body:
        choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]

cases:
  - name: system
    calls:
      - operation: complete
        messages: [{role: system, content: Be brief.}, &hi {role: user, content: Hi}]
        expected: &sent {success: true}
      - operation: complete
        messages: [{role: system, content: ""}, *hi]
        expected: &refused {raises: {category: provider_invalid_request}}
      - operation: complete
        messages: [{role: system, content: Be brief., tool_calls: &calls [{id: a, name: weather, arguments: {}}]}, *hi]
        expected: *refused
      - {operation: complete, messages: [{role: system, content: Be brief., tool_call_id: a}, *hi], expected: *refused}
      - operation: complete
        messages: [{role: system, content: [&thought {type: thinking, text: Hm.}]}, *hi]
        expected: *refused

  - name: user
    calls:
      - {operation: complete, messages: [*hi], expected: *sent}
      - {operation: complete, messages: [{role: user}], expected: *refused}
      - {operation: complete, messages: [{role: user, content: Hi, tool_calls: *calls}], expected: *refused}
      - {operation: complete, messages: [{role: user, content: Hi, tool_call_id: a}], expected: *refused}
      - operation: complete
        messages: [{role: user, content: [*thought, &text {type: text, text: Hi}]}]
        expected: *refused
      - operation: complete
        messages: [{role: user, content: [{type: redacted_thinking, data: x}, *text]}]
        expected: *refused

  - name: assistant
    calls:
      - {operation: complete, messages: [*hi, {role: assistant, content: Hello.}, *hi], expected: *sent}
      - {operation: complete, messages: [*hi, {role: assistant, content: "", tool_calls: []}, *hi], expected: *refused}
      - operation: complete
        messages: [*hi, {role: assistant, content: Hello., tool_call_id: a}, *hi]
        expected: *refused

  - name: assistant_with_blocks
    calls:
      - {operation: complete, messages: [*hi, {role: assistant, content: [*text]}, *hi], expected: *sent}
      - {operation: complete, messages: [*hi, {role: assistant, content: []}, *hi], expected: *refused}
      - operation: complete
        messages:
          - *hi
          - role: assistant
            content: [*text, &image {type: image, source: {type: url, url: "https://a.invalid/a.png"}}]
          - *hi
        expected: *refused

  - name: tool
    calls:
      - operation: complete
        messages:
          - *hi
          - &asks {role: assistant, content: "", tool_calls: *calls}
          - {role: tool, tool_call_id: a, content: ""}
        expected: *sent
      - operation: complete
        messages: [*hi, *asks, {role: tool, tool_call_id: a, content: [*text]}]
        expected: *refused
      - {operation: complete, messages: [*hi, *asks, {role: tool, tool_call_id: a}], expected: *refused}
      - {operation: complete, messages: [*hi, *asks, {role: tool, content: Snow}], expected: *refused}
      - operation: complete
        messages: [*hi, *asks, {role: tool, tool_call_id: a, content: Snow, tool_calls: *calls}]
        expected: *refused

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: text, text: Snow.}], stop_reason: end_turn}}]
    calls: &for_each_vendor
      - operation: complete
        messages: [{role: system, content: Be brief.}, *hi]
        config: &short {max_tokens: 16}
        expected: *sent
      - {operation: complete, messages: [{role: system, content: [*image]}, *hi], config: *short, expected: *refused}
      - operation: complete
        messages: [{role: user, content: [{type: text, text: ""}, *text]}]
        config: *short
        expected: *refused

  - name: gemini
    mapping: gemini
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Snow.}]}, finishReason: STOP}]}}]
    calls: *for_each_vendor
