cases:
  - name: openai_passes_them_on
    mock_provider: &openai
      responses: [{body: {choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]}}]
    call:
      operation: complete
      messages: &hi [{role: user, content: Hi}]
      config:
        extras: &extras {top_k: 0, minP: "0.1", echo: false, x-bias: {snake_case: [2, 1, null], camelCase: {}}}
    expected_wire_request: {model: test-model, messages: *hi, <<: *extras}

  - name: anthropic_passes_them_on
    mapping: anthropic
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: text, text: Snow.}], stop_reason: end_turn}}]
    call:
      operation: complete
      messages: *hi
      config: {max_tokens: 16, temperature: 0, extras: {<<: *extras, temperature: 0.0, top_p: 0.5}}
    expected_wire_request: {model: claude-test, messages: *hi, max_tokens: 16, temperature: 0, top_p: 0.5, <<: *extras}

  - name: gemini_passes_them_on
    mapping: gemini
    mock_provider: &gemini
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Snow.}]}, finishReason: STOP}]}}]
    call:
      operation: complete
      messages: *hi
      config: {temperature: 0, seed: 0, extras: {<<: *extras, seed: 0, topP: 0.5}}
    expected_wire_request:
      model: gemini-test
      contents: &contents [{role: user, parts: [{text: Hi}]}]
      generationConfig: {temperature: 0, seed: 0, topP: 0.5, <<: *extras}

  - name: equal_values_change_nothing
    mock_provider: *openai
    call:
      operation: complete
      messages: *hi
      tools: &tools
        - &weather {name: weather, description: The weather., parameters: {type: object}}
        - &time {name: time, description: The time., parameters: {type: object}}
      tool_choice: {type: tool, name: time}
      config:
        temperature: 1.0
        seed: 2
        extras:
          temperature: 1
          seed: 2.0
          model: test-model
          messages: [{content: Hi, role: user}]
          tool_choice: &forced {function: {name: time}, type: function}
    expected_wire_request:
      model: test-model
      messages: *hi
      temperature: 1
      seed: 2
      tools: [&wire_weather {type: function, function: *weather}, &wire_time {type: function, function: *time}]
      tool_choice: *forced

  - name: a_field_that_is_not_set_is_not_managed
    mock_provider: *openai
    call: {operation: complete, messages: *hi, config: {extras: {stop: END, seed: 7}}}
    expected_wire_request: {model: test-model, messages: *hi, stop: END, seed: 7}

  - name: a_merged_list_is_not_cut
    mock_provider: *openai
    call: {operation: complete, messages: *hi, config: {stop_sequences: [z, a], extras: {stop: [x, a, b, x, c]}}}
    expected_wire_request: {model: test-model, messages: *hi, stop: [z, a, x, b, c]}

  - name: gemini_ignores_a_malformed_list
    mapping: gemini
    mock_provider: *gemini
    call: {operation: complete, messages: *hi, config: {stop_sequences: [z, a], extras: {stopSequences: [b, 1]}}}
    expected_wire_request: {model: gemini-test, contents: *contents, generationConfig: {stopSequences: [z, a]}}

  - name: openai_refuses_each_conflict
    calls:
      - operation: complete
        messages: *hi
        config: {extras: {messages: [{role: user, content: Bye}]}}
        expected: &refused {raises: {category: provider_invalid_request}}
      - operation: complete
        messages: *hi
        tools: *tools
        config: {extras: {tools: [*wire_time, *wire_weather]}}
        expected: *refused
      - operation: complete
        messages: *hi
        tools: *tools
        tool_choice: auto
        config: {extras: {tool_choice: none}}
        expected: *refused
      - {operation: complete, messages: *hi, config: {temperature: 0, extras: {temperature: 1}}, expected: *refused}
      - {operation: complete, messages: *hi, config: {top_p: 0.5, extras: {top_p: 0}}, expected: *refused}
      - {operation: complete, messages: *hi, config: {max_tokens: 16, extras: {max_tokens: "16"}}, expected: *refused}
      - operation: complete
        messages: *hi
        config: {frequency_penalty: 1, extras: {frequency_penalty: 2}}
        expected: *refused
      - operation: complete
        messages: *hi
        config: {presence_penalty: 1, extras: {presence_penalty: 2}}
        expected: *refused

  - name: anthropic_refuses_each_conflict_and_what_it_lacks
    mapping: anthropic
    calls:
      - {operation: complete, messages: *hi, config: {max_tokens: 16, extras: {max_tokens: 32}}, expected: *refused}
      - operation: complete
        messages: *hi
        config: {max_tokens: 16, temperature: 0, extras: {temperature: 1}}
        expected: *refused
      - operation: complete
        messages: *hi
        config: {max_tokens: 16, top_p: 0.5, extras: {top_p: 1}}
        expected: *refused
      - {operation: complete, messages: *hi, config: {max_tokens: 16, seed: 0}, expected: *refused}
      - {operation: complete, messages: *hi, config: {max_tokens: 16, frequency_penalty: 0}, expected: *refused}
      - {operation: complete, messages: *hi, config: {temperature: 1}, expected: *refused}

  - name: gemini_refuses_each_conflict
    mapping: gemini
    calls:
      - {operation: complete, messages: *hi, config: {temperature: 0, extras: {temperature: 1}}, expected: *refused}
      - {operation: complete, messages: *hi, config: {top_p: 0.5, extras: {topP: 1}}, expected: *refused}
      - operation: complete
        messages: *hi
        config: {max_tokens: 16, extras: {maxOutputTokens: 32}}
        expected: *refused
      - {operation: complete, messages: *hi, config: {seed: 1, extras: {seed: 2}}, expected: *refused}
      - operation: complete
        messages: *hi
        config: {frequency_penalty: 1, extras: {frequencyPenalty: 2}}
        expected: *refused
      - operation: complete
        messages: *hi
        config: {presence_penalty: 1, extras: {presencePenalty: 2}}
        expected: *refused

  - name: a_list_conflicts_with_what_is_no_list
    calls:
      - {operation: complete, messages: *hi, config: {seed: 1, extras: {seed: [1]}}, expected: *refused}
      - {operation: complete, messages: *hi, config: {extras: {messages: 1}}, expected: *refused}
