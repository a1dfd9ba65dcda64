state:
  fields:
    approved: {type: bool, default: false}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
edges:
  - {from: gate, to: END}

invocations:
  - caller_invocation_id: order-7
    expected: {outcome: suspended}
  - resume_invocation: order-7
    signal_payload: {approved: true}
    expected:
      span_tree:
        - attributes: {openarmature.invocation_id: order-7}
