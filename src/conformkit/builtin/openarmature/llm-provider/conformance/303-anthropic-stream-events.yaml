spec_versions: {since: "0.121.0"}

mapping: anthropic
call:
  operation: complete
  stream: true
  messages: [{role: user, content: When is high tide?}]
  tools: [{name: tide, description: Looks up a tide., parameters: {type: object}}]
  config: {max_tokens: 50}

cases:
  - name: tool_input_goes_to_the_block_that_its_index_names
    mock_provider:
      responses:
        - stream_body:
            - &start {event: message_start, data: {type: message_start, message: {role: assistant, content: []}}}
            - &tool {event: content_block_start, data: {type: content_block_start, index: 0, content_block: {type: tool_use, id: t0, name: tide, input: {}}}}
            - {event: content_block_start, data: {type: content_block_start, index: 1, content_block: {type: tool_use, id: t1, name: tide, input: {}}}}
            - &half {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: input_json_delta, partial_json: '{"port": "Le'}}}
            - &stop_1 {event: content_block_stop, data: {type: content_block_stop, index: 1}}
            - {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: input_json_delta, partial_json: 'ith"}'}}}
            - &stop_0 {event: content_block_stop, data: {type: content_block_stop, index: 0}}
            - &used_a_tool {event: message_delta, data: {type: message_delta, delta: {stop_reason: tool_use}}}
            - &end {event: message_stop, data: {type: message_stop}}
    expected:
      token_events: []
      response:
        message:
          tool_calls: [{id: t0, arguments: {port: Leith}}, {id: t1, arguments: {}}]

  - name: tool_input_that_is_cut_off_is_invalid
    mock_provider:
      responses:
        - stream_body: [*start, *tool, *half, *stop_0, *used_a_tool, *end]
    expected:
      raises: {category: provider_invalid_response}

  - name: thinking_is_streamed_as_reasoning_and_keeps_its_signature
    mock_provider:
      responses:
        - stream_body:
            - *start
            - &thinking {event: content_block_start, data: {type: content_block_start, index: 0, content_block: {type: thinking, thinking: ""}}}
            - {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: thinking_delta, thinking: Full moon.}}}
            - &signed {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: signature_delta, signature: wax}}}
            - *stop_0
            - &text {event: content_block_start, data: {type: content_block_start, index: 1, content_block: {type: text, text: ""}}}
            - &noon {event: content_block_delta, data: {type: content_block_delta, index: 1, delta: {type: text_delta, text: At noon.}}}
            - *stop_1
            - &finished {event: message_delta, data: {type: message_delta, delta: {stop_reason: end_turn}}}
            - *end
    expected:
      token_events:
        - {chunk_index: 0, delta_kind: reasoning, delta: Full moon.}
        - {chunk_index: 1, delta_kind: content, delta: At noon.}
      response:
        message:
          content: [{type: thinking, text: Full moon., signature: wax}, {type: text, absent_keys: [signature]}]

  - name: thinking_that_is_only_a_signature_is_kept
    mock_provider:
      responses:
        - stream_body: [*start, *thinking, *signed, *stop_0, *text, *noon, *stop_1, *finished, *end]
    expected:
      response:
        message:
          content: [{type: thinking, text: "", signature: wax}, {type: text, text: At noon.}]

  - name: what_is_not_modelled_is_only_in_raw
    mock_provider:
      responses:
        - stream_body:
            - *start
            - {event: ping, data: {type: ping}}
            - {event: content_block_start, data: {type: content_block_start, index: 0, content_block: {type: chart, id: c0}}}
            - *stop_0
            - *text
            - {event: content_block_delta, data: {type: content_block_delta, index: 1, delta: {type: aside_delta, text: Psst.}}}
            - *noon
            - *stop_1
            - {event: weather_report, data: {type: weather_report}}
            - *finished
            - *end
    expected:
      token_events: &said [{chunk_index: 0, delta_kind: content, delta: At noon.}]
      response:
        message:
          content: [{type: text, text: At noon.}]
        raw_check:
          equals:
            content: [{type: chart, id: c0}, {type: text, text: At noon.}]

  - name: an_error_event_decides_whatever_follows_it
    mock_provider:
      responses:
        - stream_body:
            - *start
            - *thinking
            - *stop_0
            - *text
            - *noon
            - {event: error, data: {type: error, error: {type: authentication_error, message: The key has lapsed.}}}
            - *noon
            - *stop_1
            - *finished
            - *end
    expected:
      token_events: *said
      raises: {category: provider_authentication}

  - name: a_stop_reason_does_not_end_the_stream
    mock_provider:
      responses:
        - stream_body: [*start, *thinking, *signed, *stop_0, *text, *noon, *stop_1, *finished]
    expected:
      token_events: *said
      raises: {category: provider_unavailable}
