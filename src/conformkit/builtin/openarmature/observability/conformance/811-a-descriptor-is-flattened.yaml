state: {fields: {}}
entry: approve
nodes:
  approve:
    suspend_with_descriptor:
      signal_id: approval-1
      metadata: {kind: review, level: 2, urgent: false, pool: [ada, grace], order: {id: 7}, mixed: [a, 1]}
edges:
  - {from: approve, to: END}
checkpointer: in_memory

expected:
  outcome: suspended
  span_tree:
    - status: OK
      attributes: {openarmature.outcome: suspended}
      children:
        - status: OK
          attributes:
            openarmature.suspension.metadata.level: 2
            openarmature.suspension.metadata.urgent: false
            openarmature.suspension.metadata.pool: [ada, grace]
