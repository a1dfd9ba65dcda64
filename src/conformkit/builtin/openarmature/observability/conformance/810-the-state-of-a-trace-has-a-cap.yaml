state:
  fields:
    notes:
      type: string
      default: "Fjords, 峡湾 and фьорды: €€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€"
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}
expected:
  langfuse_trace: {input: <any-string>, output: <any-string>}

cases:
  - name: from_the_hooks
    langfuse_observer_config:
      payload_byte_cap: 256
      trace_input_from_state: returns_state_snapshot
      trace_output_from_state: returns_state_snapshot
  - name: raw
    langfuse_observer_config: {payload_byte_cap: 256, disable_state_payload: false}
