state: {fields: {}}
entry: ask
nodes:
  ask: {calls_llm: {messages: [{role: user, content: How much?}]}}
  count: {calls_tool: {tool_name: count, mock_tool: {returns: 0}}}
  check: {calls_tool: {tool_name: check, mock_tool: {returns: false}}}
  search: {calls_tool: {tool_name: search, mock_tool: {returns: []}}}
edges:
  - {from: ask, to: count}
  - {from: count, to: check}
  - {from: check, to: search}
  - {from: search, to: END}

mock_llm:
  - status: 200
    body:
      choices:
        - finish_reason: stop
          message:
            role: assistant
            content: &full "€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€."
otel_payload_byte_cap: 256
langfuse_observer: {disable_provider_payload: false, payload_byte_cap: 256}

expected:
  span_tree:
    - children:
        - children: [{attributes: {openarmature.llm.output.content: *full}}]
        - children: [{attributes: {openarmature.tool.call.result: "0"}}]
        - children: [{attributes: {openarmature.tool.call.result: "false"}}]
        - children: [{attributes: {openarmature.tool.call.result: "[]"}}]

cases:
  - name: with_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
  - name: with_the_observers_settings
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
