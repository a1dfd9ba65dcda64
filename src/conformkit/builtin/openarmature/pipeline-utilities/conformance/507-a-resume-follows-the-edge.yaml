state:
  fields:
    in_stock: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: []}
entry: check
nodes:
  check: {update: {in_stock: true}}
  refund: {update: {log: [refunded]}}
  ship: {update: {log: [shipped]}}
edges:
  - from: check
    condition: {if_field: in_stock, equals: true, then: ship, else: refund}
  - {from: refund, to: END}
  - {from: ship, to: END}

checkpointer: in_memory
crash_injection: {after_node: check}
resume:
  from_first_run: true
  expected:
    final_state: {in_stock: true, log: [shipped]}
