call:
  operation: complete
  messages: [{role: user, content: Hi}]
  config: {max_tokens: 16}
  concurrent_calls: 2

expected:
  responses: [{message: {content: Quick.}}, {message: {content: Slow.}}]

cases:
  - name: openai
    mock_provider:
      responses:
        - {delay_ms: 250, body: {choices: [{message: {role: assistant, content: Slow.}, finish_reason: stop}]}}
        - body: {choices: [{message: {role: assistant, content: Quick.}, finish_reason: stop}]}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - {delay_ms: 250, body: {role: assistant, content: [{type: text, text: Slow.}], stop_reason: end_turn}}
        - body: {role: assistant, content: [{type: text, text: Quick.}], stop_reason: end_turn}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - {delay_ms: 250, body: {candidates: [{content: {role: model, parts: [{text: Slow.}]}, finishReason: STOP}]}}
        - body: {candidates: [{content: {role: model, parts: [{text: Quick.}]}, finishReason: STOP}]}
