call:
  operation: complete
  stream: true
  messages: [{role: user, content: "Weather in Oslo?"}]
  tools:
    - {name: weather, description: The weather in a city., parameters: {type: object}}

cases:
  - name: two_deltas_of_one_call_in_one_chunk
    mock_provider:
      responses:
        - stream_body:
            - choices:
                - index: 0
                  finish_reason: tool_calls
                  delta:
                    tool_calls:
                      - {index: 0, id: a, type: function, function: {name: weather, arguments: '{"city":'}}
                      - {index: 0, function: {arguments: '"Oslo"}'}}
            - "[DONE]"
    expected:
      response:
        message:
          tool_calls: [{id: a, name: weather, arguments: {city: Oslo}}]

  - name: a_broken_stream_is_no_answer
    mock_provider:
      responses:
        - stream_body:
            - choices: [{index: 0, delta: {content: Sn}}]
          connection_failure: true
    expected:
      raises: {category: provider_unavailable}
