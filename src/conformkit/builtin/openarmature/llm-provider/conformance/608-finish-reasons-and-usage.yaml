cases:
  - name: openai
    mock_provider:
      responses:
        - body:
            choices: [{message: &said {role: assistant, content: " Snow.\n"}, finish_reason: length}]
            usage:
              prompt_tokens: 0
              completion_tokens: 2.5
              total_tokens: 9
              prompt_tokens_details: {cached_tokens: -1}
        - body:
            choices: [{message: *said, finish_reason: content_filter, logprobs: null}]
            usage:
              prompt_tokens: 4
              completion_tokens: 2
              total_tokens: "6"
              prompt_tokens_details: {cached_tokens: 3}
            api_key: an extension that looks like a secret
    calls:
      - <<: &call {operation: complete, messages: [{role: user, content: Hi}], config: {max_tokens: 16}}
        expected:
          response:
            message: *said
            finish_reason: length
            usage: {prompt_tokens: 0, completion_tokens: null, total_tokens: 9, cached_tokens: null}
      - <<: *call
        expected:
          response:
            finish_reason: content_filter
            usage: {prompt_tokens: 4, completion_tokens: 2, total_tokens: null, cached_tokens: 3}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - body: {<<: &message {role: assistant, content: [{type: text, text: Snow.}]}, stop_reason: max_tokens}
        - body: {<<: *message, stop_reason: stop_sequence, usage: {input_tokens: 4, output_tokens: true}}
        - body: {<<: *message, stop_reason: pause_turn, usage: {output_tokens: 2}}
        - body:
            <<: *message
            stop_reason: refusal
            usage: {input_tokens: 4, output_tokens: 0, cache_read_input_tokens: 8, cache_creation_input_tokens: 16}
        - body: {<<: *message, stop_reason: preempted}
    calls:
      - <<: *call
        expected:
          response:
            finish_reason: length
            usage: &unreported {prompt_tokens: null, completion_tokens: null, total_tokens: null}
      - <<: *call
        expected:
          response: {finish_reason: stop, usage: {prompt_tokens: 4, completion_tokens: null, total_tokens: null}}
      - <<: *call
        expected:
          response: {finish_reason: stop, usage: {completion_tokens: 2, total_tokens: null}}
      - <<: *call
        expected:
          response:
            finish_reason: content_filter
            usage: {prompt_tokens: 4, total_tokens: 4, cached_tokens: null, cache_creation_tokens: null}
      - {<<: *call, expected: &degraded {response: {finish_reason: error}}}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body:
            candidates: [{content: &content {role: model, parts: [{text: Snow.}]}, finishReason: MAX_TOKENS}]
        - body:
            candidates: [{content: *content, finishReason: SAFETY}]
            usageMetadata:
              promptTokenCount: 4
              candidatesTokenCount: 2
              totalTokenCount: 9
              cachedContentTokenCount: 3
        - body:
            candidates: [{content: *content, finishReason: RECITATION}]
            usageMetadata: {promptTokenCount: "4", candidatesTokenCount: -2, totalTokenCount: 9}
        - body: {candidates: [{content: *content, finishReason: BLOCKLIST}]}
        - body: {candidates: [{content: *content, finishReason: PROHIBITED_CONTENT}]}
        - body: {candidates: [{content: *content, finishReason: SPII}]}
        - body: {candidates: [{content: *content, finishReason: MALFORMED_FUNCTION_CALL}]}
        - body: {candidates: [{content: *content, finishReason: PREEMPTED}]}
    calls:
      - {<<: *call, expected: {response: {finish_reason: length, usage: *unreported}}}
      - <<: *call
        expected:
          response:
            finish_reason: content_filter
            usage: {prompt_tokens: 4, completion_tokens: 2, total_tokens: 9, cached_tokens: 3}
      - <<: *call
        expected:
          response:
            finish_reason: content_filter
            usage: {prompt_tokens: null, completion_tokens: null, total_tokens: 9}
      - {<<: *call, expected: &filtered {response: {finish_reason: content_filter}}}
      - {<<: *call, expected: *filtered}
      - {<<: *call, expected: *filtered}
      - {<<: *call, expected: *degraded}
      - {<<: *call, expected: *degraded}
