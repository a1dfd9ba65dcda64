mapping: anthropic
mock_provider:
  responses:
    - body: {type: message, role: assistant, content: [{type: text, text: Snow.}], stop_reason: end_turn}

cases:
  - name: a_string_is_no_list_of_stop_sequences
    call:
      operation: complete
      messages: [{role: user, content: Hi}]
      config: {max_tokens: 16, stop_sequences: [STOP], extras: {stop_sequences: END}}
    expected_wire_request:
      model: claude-test
      max_tokens: 16
      messages: [{role: user, content: Hi}]
      stop_sequences: [STOP]

  - name: results_share_a_turn_and_foreign_reasoning_stays_behind
    call:
      operation: complete
      messages:
        - {role: user, content: "Oslo and Rome?"}
        - role: assistant
          content: [{type: thinking, text: Gemini's thought.}]
          tool_calls:
            - {id: a, name: weather, arguments: {city: Oslo}, signature: from-gemini}
            - {id: b, name: weather, arguments: {city: Rome}}
        - {role: tool, tool_call_id: a, content: Snow}
        - {role: tool, tool_call_id: b, content: Sun}
      config: {max_tokens: 16}
    expected_wire_request:
      model: claude-test
      max_tokens: 16
      messages:
        - {role: user, content: "Oslo and Rome?"}
        - role: assistant
          content:
            - {type: tool_use, id: a, name: weather, input: {city: Oslo}}
            - {type: tool_use, id: b, name: weather, input: {city: Rome}}
        - role: user
          content:
            - {type: tool_result, tool_use_id: a, content: Snow}
            - {type: tool_result, tool_use_id: b, content: Sun}
