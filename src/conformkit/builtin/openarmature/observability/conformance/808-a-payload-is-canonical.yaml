state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm:
      messages:
        - role: user
          content:
            - {type: text, text: "Where  is this? "}
            - {type: image, source: {type: url, url: "https://example.com/fjord.png"}}
            - {type: image, source: {type: inline, base64_data: iVBORw0KGgoAAAANSUhEUg==}, media_type: image/png, detail: low}
        - role: assistant
          content: ""
          tool_calls: [{id: call-1, name: locate, arguments: {zoom: 2, area: {west: 1, east: 2}}}]
        - {role: tool, tool_call_id: call-1, content: Unknown.}
      tools: [{name: locate, description: Finds a place., parameters: {type: object}}]
      config: {stop_sequences: [STOP, END], extras: {user: ada, logit_bias: {b: 1, a: 2}}}
edges:
  - {from: ask, to: END}
mock_llm:
  - &reply
    status: 200
    body:
      choices:
        - index: 0
          finish_reason: tool_calls
          message:
            role: assistant
            content: ""
            tool_calls: [{id: call-2, type: function, function: {name: locate, arguments: '{"zoom": 3}'}}]
  - *reply
langfuse_observer: {disable_provider_payload: false}

invocations:
  - expected:
      llm_spans:
        - attributes:
            openarmature.llm.request.extras: '{"logit_bias":{"a":2,"b":1},"user":"ada"}'
            gen_ai.request.stop_sequences: [STOP, END]
          attributes_absent: [openarmature.llm.output.content]
          attribute_parses_as_messages:
            openarmature.llm.input.messages:
              - content:
                  - {type: text, text: "Where  is this? "}
                  - {type: image, source: {type: url, url: "https://example.com/fjord.png"}}
                  - {type: image, source: {type: inline_redacted, byte_count: 24}, media_type: image/png, detail: low}
              - tool_calls: [{id: call-1, name: locate, arguments: {zoom: 2, area: {west: 1, east: 2}}}]
              - {role: tool, tool_call_id: call-1, content: Unknown.}
  - {}
expected:
  determinism_check:
    compare_runs: [0, 1]
    compare: [span_attributes_excluding_ignored]
    ignore_attributes: [openarmature.invocation_id, openarmature.correlation_id, openarmature.timing.*]
    require_equal: true

cases:
  - name: with_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
  - name: with_the_observers_settings
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
