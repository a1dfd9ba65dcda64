state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: reserve
nodes:
  reserve: {update: {log: [reserved]}}
  charge: {update: {log: [charged]}}
  ship: {update: {log: [shipped]}}
edges:
  - {from: reserve, to: charge}
  - {from: charge, to: ship}
  - {from: ship, to: END}

checkpointer: in_memory
caller_correlation_id: order-7
crash_injection: {after_node: charge}

resume:
  from_first_run: true
  expected:
    final_state: {log: [reserved, charged, shipped]}
    execution_order: [ship]
  invariants:
    resumed_run_correlation_id: order-7
    resumed_invocation_id_differs_from_original: true
