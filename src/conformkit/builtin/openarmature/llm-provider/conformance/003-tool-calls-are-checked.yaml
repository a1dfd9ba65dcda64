call:
  operation: complete
  messages: [{role: user, content: "Weather in Oslo?"}]
  tools:
    - name: weather
      description: The weather in a city.
      parameters: {type: object, properties: {city: {type: string}}, required: [city]}

expected:
  raises: {category: provider_invalid_response}

cases:
  - name: a_tool_that_was_not_offered
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls: [{id: a, type: function, function: {name: time, arguments: '{"city": "Oslo"}'}}]

  - name: arguments_that_break_the_schema
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls: [{id: a, type: function, function: {name: weather, arguments: '{"city": 7}'}}]

  - name: arguments_that_are_not_json
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  tool_calls: [{id: a, type: function, function: {name: weather, arguments: '{"city"'}}]
