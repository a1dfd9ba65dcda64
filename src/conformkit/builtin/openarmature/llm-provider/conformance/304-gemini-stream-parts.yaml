spec_versions: {since: "0.121.0"}

mapping: gemini
call:
  operation: complete
  stream: true
  messages: [{role: user, content: When is high tide?}]

cases:
  - name: thoughts_and_signed_parts_stand_apart
    mock_provider:
      responses:
        - stream_body:
            - candidates: [{content: {role: model, parts: [{text: "Full ", thought: true}]}}]
            - candidates: [{content: {role: model, parts: [{text: moon., thought: true}, {text: "At "}]}}]
            - candidates: [{content: {role: model, parts: [{text: noon., thoughtSignature: wax}]}}]
            - candidates: [{content: {role: model, parts: [{text: "", thoughtSignature: wane}]}, finishReason: STOP}]
    expected:
      token_events:
        - {chunk_index: 0, delta_kind: reasoning, delta: "Full "}
        - {chunk_index: 1, delta_kind: reasoning, delta: moon.}
        - {chunk_index: 2, delta_kind: content, delta: "At "}
        - {chunk_index: 3, delta_kind: content, delta: noon.}
      response:
        message:
          content:
            - {type: thinking, text: Full moon.}
            - {type: text, text: "At ", absent_keys: [signature]}
            - {type: text, text: noon., signature: wax}
            - {type: text, text: "", signature: wane}

  - name: a_part_that_is_not_modelled_separates_two_texts
    mock_provider:
      responses:
        - stream_body:
            - &at {candidates: [{content: {role: model, parts: [{text: "At "}]}}]}
            - candidates: [{content: {role: model, parts: [{tideChart: {port: Leith}}]}}]
            - &noon {candidates: [{content: {role: model, parts: [{text: noon.}]}, finishReason: STOP}]}
    expected:
      response:
        message:
          content: [{type: text, text: "At "}, {type: text, text: noon.}]
        raw_check:
          equals:
            candidates:
              - content: {role: model, parts: [{text: "At "}, {tideChart: {port: Leith}}, {text: noon.}]}
                finishReason: STOP

  - name: the_last_usage_replaces_the_earlier_ones
    mock_provider:
      responses:
        - stream_body:
            - {<<: *at, usageMetadata: {promptTokenCount: 8, candidatesTokenCount: 1, totalTokenCount: 9, cachedContentTokenCount: 5}}
            - {<<: *noon, usageMetadata: {promptTokenCount: 6, candidatesTokenCount: 3, totalTokenCount: 9}}
    expected:
      response:
        usage: {prompt_tokens: 6, completion_tokens: 3}
        usage_absent_keys: [cached_tokens]

  - name: an_error_object_decides_whatever_follows_it
    mock_provider:
      responses:
        - stream_body: [*at, {error: {code: 404, status: NOT_FOUND, message: The model was withdrawn.}}, *noon]
    expected:
      token_events: [{chunk_index: 0, delta_kind: content, delta: "At "}]
      raises: {category: provider_invalid_model}

  - name: a_blocked_prompt_is_no_broken_stream
    mock_provider:
      responses:
        - stream_body: [{promptFeedback: {blockReason: BLOCKLIST}}]
    expected:
      token_events: []
      response: {message: {content: ""}, finish_reason: content_filter}

  - name: an_error_object_counts_after_the_finish_too
    mock_provider:
      responses:
        - stream_body: [*at, *noon, {error: {code: 503, status: UNAVAILABLE, message: The model is overloaded.}}]
    expected:
      raises: {category: provider_unavailable}

  - name: a_signature_without_a_text_is_no_error
    mock_provider:
      responses:
        - stream_body: [*at, {candidates: [{content: {role: model, parts: [{thoughtSignature: wax}]}}]}, *noon]
    expected:
      response: {finish_reason: stop}
