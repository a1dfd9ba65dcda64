spec_versions: {since: "0.121.0"}

call: &call
  operation: complete
  messages: [{role: user, content: Write an ode.}]
  config: {max_tokens: 5}

cases:
  - name: out_of_tokens
    mapping: anthropic
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: text, text: ""}], stop_reason: max_tokens}}]
    expected:
      response: {message: {content: ""}, message_absent_keys: [tool_calls], finish_reason: length}

  - name: finished_with_nothing_that_is_modelled
    mapping: anthropic
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: melody}], stop_reason: end_turn}}]
    expected:
      raises: {category: provider_invalid_response}

  - name: finished_without_parts
    mapping: gemini
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model}, finishReason: STOP}]}}]
    expected:
      raises: {category: provider_invalid_response}

  - name: a_blocked_prompt
    mapping: gemini
    mock_provider:
      responses: [&blocked {body: {promptFeedback: {blockReason: OTHER}}}]
    expected:
      response:
        message: {content: ""}
        finish_reason: content_filter
        raw_check: {equals: {promptFeedback: {blockReason: OTHER}}}

  - name: no_reask
    mapping: gemini
    call:
      <<: *call
      response_schema: {type: object}
      retry: {max_attempts: 2, backoff: {type: deterministic, seconds: 0}, reask: {template: Once more.}}
    mock_provider:
      responses: [*blocked, *blocked]
    expected_wire_request_count: 1
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: "", finish_reason: content_filter}}

  - name: an_empty_delta_is_not_counted
    call: {<<: *call, stream: true}
    mock_provider:
      responses:
        - stream_body:
            - choices: [{index: 0, delta: {role: assistant, content: ""}}]
            - choices: [{index: 0, delta: {content: O sea!}, finish_reason: stop}]
            - "[DONE]"
    expected:
      token_events: [{chunk_index: 0, delta_kind: content, delta: O sea!}]
