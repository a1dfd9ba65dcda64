mock_provider: {responses: []}

cases:
  - name: openai
    calls: &unsound
      - operation: complete
        messages: []
        config: &short {max_tokens: 16}
        expected: &refused {raises: {category: provider_invalid_request}}
      - {operation: complete, messages: [{role: system, content: Be brief.}], config: *short, expected: *refused}
      - operation: complete
        messages: [{role: assistant, content: Hello.}, &hi {role: user, content: Hi}]
        config: *short
        expected: *refused
      - {operation: complete, messages: [*hi, {role: assistant, content: Hello.}], config: *short, expected: *refused}
      - operation: complete
        messages:
          - *hi
          - &result {role: tool, tool_call_id: a, content: Snow}
          - {role: assistant, tool_calls: [{id: a, name: weather, arguments: {}}]}
          - *result
        config: *short
        expected: *refused
      - operation: complete
        messages: [*hi, {role: assistant, tool_calls: [{id: A, name: weather, arguments: {}}]}, *result]
        config: *short
        expected: *refused
      - operation: complete
        messages: [*hi]
        tools: [&weather {name: weather, description: The weather., parameters: {type: object}}, *weather]
        config: *short
        expected: *refused
      - {operation: complete, messages: [*hi], tools: [], tool_choice: required, config: *short, expected: *refused}
      - operation: complete
        messages: [*hi]
        tools: [*weather]
        tool_choice: {type: tool, name: time}
        config: *short
        expected: *refused
      - operation: complete
        messages: [*hi]
        tools: [*weather]
        tool_choice: sometimes
        config: *short
        expected: *refused

  - {name: anthropic, mapping: anthropic, calls: *unsound}
  - {name: gemini, mapping: gemini, calls: *unsound}

  - name: auto_and_none_need_no_tools
    mock_provider:
      responses:
        - &answer {body: {choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]}}
        - *answer
    calls:
      - {operation: complete, messages: [*hi], tool_choice: auto, expected: {success: true}}
      - {operation: complete, messages: [*hi], tool_choice: none, expected: {success: true}}
