state:
  fields:
    approved: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: []}
entry: ask
nodes:
  ask: {suspend_with_descriptor: {signal_id: approval}}
  charge: {update: {log: [charged]}}
  ship: {update: {log: [shipped]}}
edges:
  - {from: ask, to: charge}
  - {from: charge, to: ship}
  - {from: ship, to: END}
checkpointer: in_memory

invocations:
  - caller_invocation_id: order-7
  - resume_invocation: order-7
    signal_payload: {approved: true}
    crash_injection: {after_node: charge}
  - resume_invocation: order-7
    expected:
      final_state: {approved: true, log: [charged, shipped]}
