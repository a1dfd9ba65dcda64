cases:
  - name: anthropic_round_trip
    mapping: anthropic
    mock_provider:
      responses:
        - &from_anthropic
          body:
            role: assistant
            stop_reason: end_turn
            content: &on_anthropics_wire
              - {type: text, text: First.}
              - {type: redacted_thinking, data: " Zz+/= "}
              - {type: thinking, thinking: " Hm.\n", signature: " Ss+/= "}
              - {type: text, text: Second.}
        - *from_anthropic
    calls:
      - operation: complete
        messages: [&hi {role: user, content: Hi}]
        config: &short {max_tokens: 16}
        expected:
          response:
            message: &anthropics
              role: assistant
              content:
                - {type: text, text: First.}
                - &redacted {type: redacted_thinking, data: " Zz+/= "}
                - &signed {type: thinking, text: " Hm.\n", signature: " Ss+/= "}
                - {type: text, text: Second.}
      - operation: complete
        messages: [*hi, *anthropics, *hi]
        config: *short
        expected_wire_request:
          model: claude-test
          max_tokens: 16
          messages: [*hi, {role: assistant, content: *on_anthropics_wire}, *hi]

  - name: gemini_round_trip
    mapping: gemini
    mock_provider:
      responses:
        - &from_gemini
          body:
            candidates:
              - finishReason: STOP
                content: &on_geminis_wire
                  role: model
                  parts:
                    - {text: First., thoughtSignature: one}
                    - {text: Hm., thought: true}
                    - {text: Second., thoughtSignature: two}
                    - {functionCall: {id: z, name: weather, args: {}}, thoughtSignature: three}
                    - {functionCall: {id: a, name: time, args: {}}}
        - *from_gemini
    calls:
      - operation: complete
        messages: [*hi]
        tools: &tools
          - {name: weather, description: The weather., parameters: {type: object}}
          - {name: time, description: The time., parameters: {type: object}}
        expected:
          response:
            message: &geminis
              role: assistant
              content:
                - {type: text, text: First., signature: one}
                - {type: thinking, text: Hm.}
                - {type: text, text: Second., signature: two}
              tool_calls:
                - {id: z, name: weather, arguments: {}, signature: three}
                - {id: a, name: time, arguments: {}}
      - operation: complete
        messages:
          - *hi
          - *geminis
          - {role: tool, tool_call_id: a, content: "12"}
          - {role: tool, tool_call_id: z, content: "{}"}
        tools: *tools
        config: *short
        expected_wire_request:
          model: gemini-test
          generationConfig: {maxOutputTokens: 16}
          tools: [{functionDeclarations: *tools}]
          contents:
            - &hi_gemini {role: user, parts: [{text: Hi}]}
            - *on_geminis_wire
            - role: user
              parts:
                - functionResponse: {id: a, name: time, response: {result: "12"}}
                - functionResponse: {id: z, name: weather, response: {result: "{}"}}

  - name: gemini_gets_none_of_anthropics
    mapping: gemini
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Snow.}]}, finishReason: STOP}]}}]
    call: &replayed
      operation: complete
      messages: [*hi, {role: assistant, content: [*redacted, *signed, {type: text, text: Hello.}]}, *hi]
      config: *short
    expected_wire_request:
      model: gemini-test
      generationConfig: {maxOutputTokens: 16}
      contents: [*hi_gemini, {role: model, parts: [{text: Hello.}]}, *hi_gemini]

  - name: anthropic_gets_no_signature_on_a_text
    mapping: anthropic
    mock_provider: {responses: [*from_anthropic]}
    call:
      operation: complete
      messages: [*hi, {role: assistant, content: [{type: text, text: A., signature: one}, {type: text, text: B.}]}, *hi]
      config: *short
    expected_wire_request:
      model: claude-test
      max_tokens: 16
      messages: [*hi, {role: assistant, content: [{type: text, text: A.}, {type: text, text: B.}]}, *hi]

  - name: openai_gets_none
    mock_provider: &reasoning_server
      responses:
        - body:
            choices:
              - message: {role: assistant, content: Snow., reasoning_content: Hm., reasoning: Hm.}
                finish_reason: stop
    call: *replayed
    expected_wire_request:
      model: test-model
      max_tokens: 16
      messages: [*hi, {role: assistant, content: Hello.}, *hi]

  - name: openai_gives_none_unless_it_streams
    mock_provider: *reasoning_server
    call: {operation: complete, messages: [*hi]}
    expected:
      response: {message: {content: Snow.}}
