spec_versions: {since: "0.120.0"}

graph:
  state: {fields: {litres: {type: int, default: 0}}}
  entry: fill
  nodes:
    fill: {update: {litres: 4}}
    boil: {raises: no power}
  edges:
    - {from: fill, to: boil}
    - {from: boil, to: END}
observers:
  - {name: log, phases: [completed]}

expected_error: {raised_from: boil, recoverable_state: {litres: 4}}
expected:
  observer_events:
    log:
      - {node_name: fill, post_state: {litres: 4}, absent_keys: [error]}
      - {node_name: boil, error: {category: node_exception}, absent_keys: [post_state]}
  delivery_order: [{observer: log, step: 0}, {observer: log, step: 1}]
  node_completed_event_carries_error: {node_name: boil, error_category: node_exception}
