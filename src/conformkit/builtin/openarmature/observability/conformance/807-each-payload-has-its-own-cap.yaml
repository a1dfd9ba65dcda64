state: {fields: {}}
entry: work
nodes:
  work:
    calls_llm:
      messages:
        - role: user
          content: &long "Fjords, 峡湾 and фьорды: €€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€"
      tools: [{name: locate, description: Finds a place., parameters: {type: object}}]
      config: {extras: {user: *long}}
edges:
  - {from: work, to: END}

mock_llm:
  - status: 200
    body:
      choices:
        - index: 0
          finish_reason: tool_calls
          message:
            role: assistant
            content: *long
            tool_calls: [{id: *long, type: function, function: {name: locate, arguments: "{}"}}]
otel_payload_byte_cap: 256
langfuse_observer: {disable_provider_payload: false, payload_byte_cap: 257}

expected:
  llm_spans:
    - attribute_truncation:
        openarmature.llm.input.messages: &cut {max_bytes: 256, utf8_valid: true, prefix_of_full_serialization: true}
        openarmature.llm.output.content: *cut
        openarmature.llm.request.extras: *cut

cases:
  - name: with_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
  - name: with_the_observers_settings
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
