calls:
  - operation: complete
    messages:
      - {role: user, content: Hi}
      - {role: assistant, tool_calls: [{id: a, name: weather, arguments: {a: 1, z: [{a: 1, z: 2}]}}]}
      - {role: tool, tool_call_id: a, content: Snow}
    tools:
      - name: weather
        description: The weather.
        parameters: &one
          additionalProperties: false
          properties:
            a: {anyOf: [{description: A., type: integer}]}
            z: {type: array}
          type: object
    response_schema: *one
    config: {max_tokens: 16, extras: {a: 1, z: {a: 1, z: [{a: 1, z: 2}]}}}
  - operation: complete
    messages:
      - {role: user, content: Hi}
      - {role: assistant, tool_calls: [{id: a, name: weather, arguments: {z: [{z: 2, a: 1}], a: 1}}]}
      - {role: tool, tool_call_id: a, content: Snow}
    tools:
      - name: weather
        description: The weather.
        parameters: &other
          type: object
          properties:
            z: {type: array}
            a: {anyOf: [{type: integer, description: A.}]}
          additionalProperties: false
    response_schema: *other
    config: {max_tokens: 16, extras: {z: {z: [{z: 2, a: 1}], a: 1}, a: 1}}

expected_wire_bytes_identical: {calls: [0, 1]}

cases:
  - name: openai
    mock_provider:
      responses:
        - &openai {body: {choices: [{message: {role: assistant, content: "{}"}, finish_reason: stop}]}}
        - *openai

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - &anthropic {body: {role: assistant, content: [{type: text, text: "{}"}], stop_reason: end_turn}}
        - *anthropic

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - &gemini {body: {candidates: [{content: {role: model, parts: [{text: "{}"}]}, finishReason: STOP}]}}
        - *gemini
