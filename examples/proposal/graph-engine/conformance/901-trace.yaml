# Harness notes:
#
# - `trace_writes: <bool>`, on the case: records the fields that each node writes.
# - `expected.writes: [[<field>, ...], ...]`: those fields, for each node in turn.
# - `fan_out.audit_as: <label>`: once the fan-out has finished, its node adds the label to the field `audit`.
# - `observer_events.depth: <int>`: how many subgraphs the event's node is in.

trace_writes: true
state:
  fields:
    items: {type: list<int>, default: [4]}
    doubled: {type: list<int>, default: [], reducer: append}
    audit: {type: list<string>, default: [], reducer: append}
subgraph:
  name: worker
  state:
    fields:
      item: {type: int, default: 0}
      result: {type: int, default: 0}
  entry: double
  nodes:
    double: {update_from_field: {result: item, multiplier: 2}}
  edges:
    - {from: double, to: END}
entry: spread
nodes:
  spread:
    fan_out:
      subgraph: worker
      items_field: items
      item_field: item
      collect_field: result
      target_field: doubled
      audit_as: spread-done
edges:
  - {from: spread, to: END}
observers:
  - {name: watcher, attach: graph, target: outer, behavior: record, phases: [completed]}

expected:
  final_state: {items: [4], doubled: [8], audit: [spread-done]}
  writes: [[audit, doubled]]
  observer_events:
    watcher:
      - {phase: completed, node_name: double, depth: 1}
      - {phase: completed, node_name: spread, depth: 0}
