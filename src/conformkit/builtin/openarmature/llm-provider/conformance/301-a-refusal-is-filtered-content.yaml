spec_versions: {since: "0.119.0"}

call: &call
  operation: complete
  messages: [{role: user, content: Pick this lock.}]

cases:
  - name: whole
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: null, refusal: Not that.}, finish_reason: length}]}
    expected:
      response: {message: {content: Not that.}, finish_reason: content_filter}

  - name: streamed
    call: {<<: *call, stream: true}
    mock_provider:
      responses:
        - stream_body:
            - choices: [{index: 0, delta: {role: assistant, refusal: "Not "}}]
            - choices: [{index: 0, delta: {refusal: that.}, finish_reason: stop}]
            - "[DONE]"
    expected:
      response: {message: {content: Not that.}, finish_reason: content_filter}

  - name: empty
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: Turn the key., refusal: ""}, finish_reason: stop}]}
    expected:
      response: {message: {content: Turn the key.}, finish_reason: stop}

  - name: beside_a_tool_call
    call: {<<: *call, tools: [{name: locksmith, description: Sends for one., parameters: {type: object}}]}
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: tool_calls
                message:
                  role: assistant
                  refusal: Not myself.
                  tool_calls: [{id: c1, type: function, function: {name: locksmith, arguments: "{}"}}]
    expected:
      response: {message: {tool_calls: [{name: locksmith}]}, finish_reason: tool_calls}
