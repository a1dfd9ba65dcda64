mock_provider:
  responses:
    - status: 200
      stream_body:
        - choices:
            - index: 0
              delta:
                tool_calls:
                  - {index: 0, id: a, type: function, function: {name: weather, arguments: '{"city":'}}
                  - {index: 1, id: b, type: function, function: {name: weather, arguments: '{"city":'}}
        - choices:
            - index: 0
              finish_reason: tool_calls
              delta:
                tool_calls:
                  - {index: 0, function: {arguments: '"Oslo"}'}}
                  - {index: 1, function: {arguments: '"Rome"}'}}
        - "[DONE]"

call:
  operation: complete
  stream: true
  messages: [{role: user, content: "Weather in Oslo and Rome?"}]
  tools:
    - {name: weather, description: The weather in a city., parameters: {type: object}}

expected:
  response:
    message:
      tool_calls:
        - {id: a, name: weather, arguments: {city: Oslo}}
        - {id: b, name: weather, arguments: {city: Rome}}
