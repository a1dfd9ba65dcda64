spec_versions: {since: "0.121.0"}

call:
  operation: complete
  stream: true
  messages: [{role: user, content: Name a river.}]
  config: {max_tokens: 20}

cases:
  - name: anthropic_usage_is_merged
    mapping: anthropic
    mock_provider:
      responses:
        - stream_body:
            - event: message_start
              data: {type: message_start, message: {role: assistant, model: claude-river, content: [], usage: {input_tokens: 7, output_tokens: 1}}}
            - {event: content_block_start, data: {type: content_block_start, index: 0, content_block: {type: text, text: ""}}}
            - {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: text_delta, text: Vol}}}
            - {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: text_delta, text: ""}}}
            - {event: content_block_delta, data: {type: content_block_delta, index: 0, delta: {type: text_delta, text: ga}}}
            - {event: content_block_stop, data: {type: content_block_stop, index: 0}}
            - {event: message_delta, data: {type: message_delta, delta: {stop_reason: end_turn}, usage: {output_tokens: 3}}}
            - {event: message_stop, data: {type: message_stop}}
    expected_wire_request_includes: {model: claude-river, stream: true}
    expected:
      token_events:
        - {chunk_index: 0, delta_kind: content, delta: Vol}
        - {chunk_index: 1, delta_kind: content, delta: ga}
      response:
        message: {content: Volga}
        raw_check:
          equals: {usage: {input_tokens: 7, output_tokens: 3}}

  - name: gemini_stream_has_its_own_route
    mapping: gemini
    mock_provider:
      responses:
        - stream_body:
            - candidates: [{content: {role: model, parts: [{text: Ni}]}}]
            - candidates: [{content: {role: model, parts: [{text: le}]}, finishReason: STOP}]
    expected_wire_url: /v1beta/models/gemini-test:streamGenerateContent?alt=sse
    expected_wire_request_includes: {model: gemini-test}
    expected:
      response:
        raw_check:
          equals:
            candidates: [{content: {role: model, parts: [{text: Nile}]}, finishReason: STOP}]

  - name: gemini_stream_without_a_finish_reason_fails
    mapping: gemini
    mock_provider:
      responses:
        - stream_body:
            - candidates: [{content: {role: model, parts: [{text: Ni}]}}]
    expected:
      token_events: [{chunk_index: 0, delta_kind: content, delta: Ni}]
      raises: {category: provider_unavailable}
