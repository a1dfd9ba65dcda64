cases:
  - name: openai
    mock_provider:
      responses:
        - body:
            choices:
              - finish_reason: stop
                message: {role: assistant, content: &loose " {\"z\": 1.50,\n \"a\": [\"\\u00e5\"]} "}
        - body: {choices: [{finish_reason: length, message: {role: assistant, content: &cut '{"z": 1, "a": ['}}]}
        - body: {choices: [{finish_reason: content_filter, message: {role: assistant, content: &refusal "No."}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: &deep '{"z": 1, "a": [7]}'}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: &text '{"z": "1", "a": []}'}}]}
        - body:
            choices: [{finish_reason: stop, message: {role: assistant, content: &more '{"z": 1, "a": [], "b": 2}'}}]
    calls: &calls
      - <<: &call
          operation: complete
          messages: [{role: user, content: Hi}]
          config: {max_tokens: 16}
          response_schema:
            type: object
            properties: {z: {type: number}, a: {type: array, items: {type: string}}}
            required: [z, a]
            additionalProperties: false
        expected:
          response: {message: {content: *loose}, parsed: {z: 1.5, a: [å]}}
      - <<: *call
        expected:
          raises: {category: structured_output_invalid, carries: {output_content: *cut, finish_reason: length}}
      - <<: *call
        expected:
          raises:
            category: structured_output_invalid
            carries: {output_content: *refusal, finish_reason: content_filter}
      - {<<: *call, expected: &invalid {raises: {category: structured_output_invalid}}}
      - {<<: *call, expected: *invalid}
      - {<<: *call, expected: *invalid}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - body: {role: assistant, content: [{type: text, text: *loose}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *cut}], stop_reason: max_tokens}
        - body: {role: assistant, content: [{type: text, text: *refusal}], stop_reason: refusal}
        - body: {role: assistant, content: [{type: text, text: *deep}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *text}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *more}], stop_reason: end_turn}
    calls: *calls

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body: {candidates: [{content: {role: model, parts: [{text: *loose}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *cut}]}, finishReason: MAX_TOKENS}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *refusal}]}, finishReason: SAFETY}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *deep}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *text}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *more}]}, finishReason: STOP}]}
    calls: *calls
