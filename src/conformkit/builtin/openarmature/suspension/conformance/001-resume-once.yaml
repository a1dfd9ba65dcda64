state:
  fields:
    approved: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: [requested]}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
  ship: {update: {log: [shipped]}}
edges:
  - {from: gate, to: ship}
  - {from: ship, to: END}

invocations:
  - expected:
      descriptor: {signal_id: approval}
      suspending_node: gate
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {approved: [not, a, bool]}
    expected:
      error: {category: suspension_resume_payload_invalid}
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {approved: true, log: [approved]}
    expected:
      execution_order: [ship]
      final_state: {approved: true, log: [approved, shipped]}
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {approved: true}
    expected:
      error: {category: suspension_record_invalid}
