state:
  fields:
    visits: {type: int, default: 0}
entry: visit
nodes:
  visit: {update: {visits: 1}}
edges:
  - {from: visit, to: END}

session_store: {type: in_memory, behavior: {save_raises: session_save_failed}}
session_id: ann
expected:
  execution_order: [visit]
  error: {category: session_save_failed}
