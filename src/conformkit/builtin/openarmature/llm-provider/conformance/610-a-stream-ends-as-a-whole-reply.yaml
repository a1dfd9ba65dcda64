call:
  operation: complete
  stream: true
  messages: &hi [{role: user, content: Hi}]
  tools:
    - {name: weather, description: The weather., parameters: {type: object, required: [city]}}

cases:
  - name: the_newer_name_for_reasoning_and_no_usage
    mock_provider:
      responses:
        - stream_body:
            - choices: [{index: 0, delta: {role: assistant, reasoning: "Hm"}}]
            - choices: [{index: 0, delta: {reasoning: "m."}}]
            - choices: [{index: 0, delta: {content: " Snow"}}]
            - choices: [{index: 0, delta: {content: " "}}]
            - choices: [{index: 0, delta: {content: " "}, finish_reason: length}]
            - "[DONE]"
    expected:
      response:
        message:
          content: [{type: thinking, text: Hmm.}, {type: text, text: " Snow  "}]
        finish_reason: length
        usage: {prompt_tokens: null, completion_tokens: null, total_tokens: null}

  - name: arguments_are_checked
    mock_provider:
      responses:
        - stream_body:
            - choices:
                - index: 0
                  finish_reason: tool_calls
                  delta:
                    tool_calls: [{index: 0, id: a, type: function, function: {name: weather, arguments: "{}"}}]
            - "[DONE]"
    expected:
      raises: {category: provider_invalid_response}

  - name: arguments_that_were_cut_are_null
    mock_provider:
      responses:
        - stream_body:
            - choices:
                - index: 0
                  finish_reason: error
                  delta:
                    tool_calls: [{index: 0, id: a, type: function, function: {name: weather, arguments: '{"ci'}}]
            - "[DONE]"
    expected:
      response:
        finish_reason: error
        message:
          tool_calls: [{id: a, arguments: null}]

  - name: structured_output_and_cached_tokens
    call: {operation: complete, stream: true, messages: *hi, response_schema: {type: object, required: [n]}}
    mock_provider:
      responses:
        - stream_body:
            - choices: [{index: 0, delta: {content: '{"n"'}}]
            - choices: [{index: 0, delta: {content: ": 1}"}, finish_reason: stop}]
            - choices: []
              usage:
                prompt_tokens: 4
                completion_tokens: 2
                total_tokens: 6
                prompt_tokens_details: {cached_tokens: 3}
            - "[DONE]"
    expected:
      response: {parsed: {n: 1}, usage: {cached_tokens: 3}}

  - name: a_refusal_before_the_stream
    mock_provider:
      responses: [{status: 429, body: {error: {message: Slow down.}}}]
    expected:
      raises: {category: provider_rate_limit}
