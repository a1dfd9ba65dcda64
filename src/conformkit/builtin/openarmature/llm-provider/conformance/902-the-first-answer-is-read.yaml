cases:
  - name: openai
    mock_provider:
      responses:
        - body:
            choices:
              - {index: 0, finish_reason: stop, message: {role: assistant, content: Oslo}}
              - {index: 1, finish_reason: length, message: {role: assistant, content: Ber}}
    call:
      operation: complete
      messages: &question [{role: user, content: Name a city.}]
      config: {extras: {"n": 2}}
    expected: &first
      response: {message: {content: Oslo}, finish_reason: stop}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body:
            candidates:
              - {index: 0, content: {role: model, parts: [{text: Oslo}]}, finishReason: STOP}
              - {index: 1, content: {role: model, parts: [{text: Ber}]}, finishReason: MAX_TOKENS}
    call:
      operation: complete
      messages: *question
      config: {extras: {candidateCount: 2}}
    expected: *first
