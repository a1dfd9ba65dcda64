calls:
  - <<: &call
      operation: complete
      messages: [{role: user, content: How deep is the lake?}]
      config: {max_tokens: 30}
      response_schema: {type: object, properties: {metres: {type: number}}, required: [metres]}
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: &fenced "```json\n{\"metres\": 12}\n```"}}
  - <<: *call
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: &introduced 'It is {"metres": 12}'}}
  - <<: *call
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: &followed '{"metres": 12} or so'}}
  - <<: *call
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: &comma '{"metres": 12,}'}}
  - <<: *call
    expected:
      raises: {category: structured_output_invalid, carries: {output_content: &nan '{"metres": NaN}'}}

cases:
  - name: openai
    mock_provider:
      responses:
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: *fenced}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: *introduced}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: *followed}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: *comma}}]}
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: *nan}}]}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - body: {role: assistant, content: [{type: text, text: *fenced}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *introduced}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *followed}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *comma}], stop_reason: end_turn}
        - body: {role: assistant, content: [{type: text, text: *nan}], stop_reason: end_turn}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body: {candidates: [{content: {role: model, parts: [{text: *fenced}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *introduced}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *followed}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *comma}]}, finishReason: STOP}]}
        - body: {candidates: [{content: {role: model, parts: [{text: *nan}]}, finishReason: STOP}]}
