cases:
  - name: none_is_not_enforced_and_ids_are_kept
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls:
                    - {id: "Z 2/ü:x", type: function, function: &oslo {name: weather, arguments: '{"city": "Oslo"}'}}
                    - {id: "1", type: function, function: *oslo}
    call:
      operation: complete
      messages: &hi [{role: user, content: Hi}]
      tools: &tools
        - name: weather
          description: The weather in a city.
          parameters: {type: object, properties: {city: {type: string}}, required: [city]}
      tool_choice: none
    expected:
      response:
        finish_reason: tool_calls
        message:
          tool_calls: [{id: "Z 2/ü:x"}, {id: "1"}]

  - name: a_degraded_response_keeps_an_unknown_tool
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: error
                message:
                  role: assistant
                  tool_calls: [{id: a, type: function, function: {name: time, arguments: "{}"}}]
    call: &with_tools {operation: complete, messages: *hi, tools: *tools, config: {max_tokens: 16}}
    expected:
      response:
        message:
          tool_calls: [{id: a, name: time, arguments: {}}]

  - name: arguments_are_a_mapping
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls: [{id: a, type: function, function: {name: weather, arguments: '["Oslo"]'}}]
    call: *with_tools
    expected: &invalid {raises: {category: provider_invalid_response}}

  - name: anthropic_checks_them
    mapping: anthropic
    mock_provider:
      responses:
        - body:
            role: assistant
            content: [{type: tool_use, id: a, name: time, input: {city: Oslo}}]
            stop_reason: tool_use
        - body:
            role: assistant
            content: [{type: tool_use, id: a, name: weather, input: {city: 7}}]
            stop_reason: tool_use
    calls: &both_invalid
      - {<<: *with_tools, expected: *invalid}
      - {<<: *with_tools, expected: *invalid}

  - name: gemini_checks_them
    mapping: gemini
    mock_provider:
      responses:
        - body:
            candidates:
              - {content: {role: model, parts: [{functionCall: {id: a, name: time, args: {}}}]}, finishReason: STOP}
        - body:
            candidates:
              - {content: {role: model, parts: [{functionCall: {id: a, name: weather, args: {}}}]}, finishReason: STOP}
    calls: *both_invalid

  - name: openai_parses_no_text_beside_them
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  content: '{"n": 1}'
                  tool_calls: &one [{id: a, type: function, function: *oslo}]
        - body:
            choices:
              - {finish_reason: tool_calls, message: {role: assistant, content: Looking., tool_calls: *one}}
    calls: &unparsed
      - <<: *with_tools
        response_schema: &schema {type: object, properties: {n: {type: integer}}}
        expected:
          response: {finish_reason: tool_calls, parsed: null, message: {content: '{"n": 1}', tool_calls: [{id: a}]}}
      - <<: *with_tools
        response_schema: *schema
        expected:
          response: {finish_reason: tool_calls, parsed: null, message: {content: Looking.}}

  - name: anthropic_parses_no_text_beside_them
    mapping: anthropic
    mock_provider:
      responses:
        - body:
            role: assistant
            content: [{type: text, text: '{"n": 1}'}, &use {type: tool_use, id: a, name: weather, input: {city: Oslo}}]
            stop_reason: tool_use
        - body: {role: assistant, content: [{type: text, text: Looking.}, *use], stop_reason: tool_use}
    calls: *unparsed

  - name: gemini_parses_no_text_beside_them
    mapping: gemini
    mock_provider:
      responses:
        - body:
            candidates:
              - finishReason: STOP
                content:
                  role: model
                  parts: [{text: '{"n": 1}'}, &function {functionCall: {id: a, name: weather, args: {city: Oslo}}}]
        - body:
            candidates: [{finishReason: STOP, content: {role: model, parts: [{text: Looking.}, *function]}}]
    calls: *unparsed
