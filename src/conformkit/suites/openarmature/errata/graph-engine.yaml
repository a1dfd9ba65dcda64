- cases:
    graph-engine/020-observer-edge-error-events::routing_error_lands_on_preceding_node_completed: '8f56c927a601840b'
  reason: The initial state, the edge and the expected events use the field `target_node_name`, which is not declared.
  evidence: >-
    conformance-adapter §5.2 requires the initial state to be validated against the schema, so the case is refused
    before the edge is reached.
  patch:
    - {op: add, path: /state/fields/target_node_name, value: {type: string, default: ""}}
