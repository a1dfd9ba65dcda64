subgraph:
  name: visit
  state:
    fields:
      seen: {type: dict, default: {}}
  entry: look
  nodes:
    look:
      capture_invocation_metadata_into: seen
      augment_metadata: {visited: true}
  edges:
    - {from: look, to: END}

state:
  fields:
    views: {type: list, reducer: append, default: []}
entry: visit_all
nodes:
  visit_all:
    fan_out: {subgraph: visit, count: 2, concurrency: 1, collect_field: seen, target_field: views}
edges:
  - {from: visit_all, to: END}

caller_metadata: {tenant: acme}

expected:
  final_state:
    views: [{tenant: acme}, {tenant: acme}]
