state:
  fields:
    approved: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: []}
entry: draft
nodes:
  draft: {update: {log: [drafted]}}
  review: {update: {approved: true, log: [reviewed]}}
edges:
  - from: draft
    condition: {if_field: approved, equals: true, then: END, else: review}
  - {from: review, to: draft}

checkpointer: in_memory
crash_injection: {after_node: review}

resume:
  from_first_run: true
  expected:
    final_state: {approved: true, log: [drafted, reviewed, drafted]}
    execution_order: [draft]
