calls:
  - &call
    operation: complete
    messages: [{role: user, content: What is it like in Oslo?}]
    config: {max_tokens: 30}
    tools:
      - {name: clock, description: The time., parameters: {type: object}}
      - name: weather
        description: The weather.
        parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    expected:
      raises: {category: provider_invalid_response}
  - *call

cases:
  - name: openai
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls:
                    - {id: a, type: function, function: {name: clock, arguments: "{}"}}
                    - {id: b, type: function, function: {name: tides, arguments: "{}"}}
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls:
                    - {id: a, type: function, function: {name: clock, arguments: "{}"}}
                    - {id: b, type: function, function: {name: weather, arguments: "{}"}}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - body:
            role: assistant
            stop_reason: tool_use
            content:
              - {type: tool_use, id: a, name: clock, input: {}}
              - {type: tool_use, id: b, name: tides, input: {}}
        - body:
            role: assistant
            stop_reason: tool_use
            content:
              - {type: tool_use, id: a, name: clock, input: {}}
              - {type: tool_use, id: b, name: weather, input: {}}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body:
            candidates:
              - finishReason: STOP
                content:
                  role: model
                  parts:
                    - functionCall: {id: a, name: clock, args: {}}
                    - functionCall: {id: b, name: tides, args: {}}
        - body:
            candidates:
              - finishReason: STOP
                content:
                  role: model
                  parts:
                    - functionCall: {id: a, name: clock, args: {}}
                    - functionCall: {id: b, name: weather, args: {}}
