call:
  operation: complete
  messages:
    - {role: system, content: " Be brief.\n"}
    - {role: user, content: "\tHow cold is Oslo? "}
    - role: assistant
      content: "I will look. "
      tool_calls: [{id: first, name: weather, arguments: {city: Oslo}}]
    - {role: user, content: And Tromsø?}
    - role: assistant
      content: That too.
      tool_calls: [{id: second, name: weather, arguments: {city: Tromsø}}]
    - {role: tool, tool_call_id: first, content: " minus 3\n"}
    - {role: tool, tool_call_id: second, content: minus 9}
  config: {max_tokens: 30}
expected:
  response: {finish_reason: stop}

cases:
  - name: openai
    mock_provider:
      responses:
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: Cold.}}]}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses:
        - body: {role: assistant, content: [{type: text, text: Cold.}], stop_reason: end_turn}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses:
        - body: {candidates: [{content: {role: model, parts: [{text: Cold.}]}, finishReason: STOP}]}
