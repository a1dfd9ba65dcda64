state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: reserve
nodes:
  reserve: {update: {log: [reserved]}}
  charge: {raises: declined}
edges:
  - {from: reserve, to: charge}
  - {from: charge, to: END}

cases:
  - name: in_memory
    checkpointer: in_memory
    invocations: &invocations
      - caller_invocation_id: order-7
        expected: {outcome: errored}
      - caller_invocation_id: order-8
        delete_checkpoints: [order-9, order-7, order-7]
        expected:
          error: {category: node_exception, raised_from: charge}
          listed_checkpoints: [order-8]
      - resume_invocation: order-7
        expected:
          error: {category: checkpoint_not_found}

  - name: sqlite
    checkpointer: sqlite
    invocations: *invocations
