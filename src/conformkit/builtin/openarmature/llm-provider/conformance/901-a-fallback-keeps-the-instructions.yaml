call:
  operation: complete
  messages:
    - {role: system, content: Answer as a surveyor would.}
    - {role: user, content: How deep is the lake?}
  response_schema: {type: object, properties: {metres: {type: integer}}, required: [metres]}
expected:
  response: {parsed: {metres: 12}}

cases:
  - name: openai
    spec_versions: {until: "0.120.0"}
    mock_provider: &openai
      capabilities: {supports_native_response_format: false}
      responses:
        - body: {choices: [{finish_reason: stop, message: {role: assistant, content: &answer '{"metres": 12}'}}]}

  - name: openai_where_it_is_optional
    spec_versions: {since: "0.120.0"}
    requires_capability: {llm_prompt_augmentation_fallback: true}
    mock_provider: *openai

  - name: gemini
    mapping: gemini
    mock_provider:
      capabilities: {supports_native_structured_output: false}
      responses:
        - body: {candidates: [{content: {role: model, parts: [{text: *answer}]}, finishReason: STOP}]}
