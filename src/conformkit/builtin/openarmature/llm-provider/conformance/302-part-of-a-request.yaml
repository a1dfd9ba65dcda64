spec_versions: {since: "0.120.0"}

call:
  operation: complete
  messages: [{role: user, content: How deep is the lake?}]
  config: {max_tokens: 30}
  response_schema: &depth {type: object, properties: {metres: {type: integer}}, required: [metres]}
expected:
  response: {parsed: {metres: 12}}

cases:
  - name: anthropic_forces_a_tool_of_its_own
    mapping: anthropic
    requires_capability: {anthropic_fallback_tool_coercion: true}
    mock_provider:
      capabilities: {supports_native_structured_output: false}
      responses:
        - body:
            role: assistant
            content: [{type: tool_use, id: t1, name: <request_tool_choice_name>, input: {metres: 12}}]
            stop_reason: tool_use
    expected_wire_request_includes:
      tools: [{name: <tool_name_own>, input_schema: *depth}]
      tool_choice: {type: tool, name: <tool_name_own>}
    expected_wire_request_absent_keys: [output_config]

  - name: gemini_is_sent_no_schema
    mapping: gemini
    mock_provider:
      capabilities: {supports_native_structured_output: false}
      responses:
        - body: {candidates: [{content: {role: model, parts: [{text: '{"metres": 12}'}]}, finishReason: STOP}]}
    expected_wire_request_includes:
      generationConfig: {maxOutputTokens: 30}
      generationConfig_absent_keys: [responseJsonSchema, responseMimeType]
