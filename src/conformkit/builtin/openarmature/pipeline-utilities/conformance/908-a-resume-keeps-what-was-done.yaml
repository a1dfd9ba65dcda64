state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: draft
nodes:
  draft: {update: {log: [drafted]}}
  review: {update: {log: [reviewed]}}
  sign: {update: {log: [signed]}}
edges:
  - {from: draft, to: review}
  - {from: review, to: sign}
  - {from: sign, to: END}

checkpointer: in_memory

cases:
  - name: before_the_last_node
    crash_injection: {after_node: review}
    resume:
      from_first_run: true
      expected:
        final_state: &signed {log: [drafted, reviewed, signed]}
        latest_record_assertions:
          completed_positions: [{node_name: draft}, {node_name: review}, {node_name: sign}]

  - name: after_the_last_node
    crash_injection: {after_node: sign}
    resume:
      from_first_run: true
      expected:
        final_state: *signed
