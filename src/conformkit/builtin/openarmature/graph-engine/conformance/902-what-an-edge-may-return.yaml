state:
  fields:
    next: {type: any, default: null}
    queued: {type: any, default: work}
    last: {type: any, default: finish}
entry: work
nodes:
  work: {update_from_field: {next: queued, queued: last}}
  finish: {update: {}}
edges:
  - from: work
    condition: {callable: state_field_read, field: next}
  - {from: finish, to: END}

cases:
  - name: its_own_node
    expected:
      execution_order: [work, work, finish]

  - name: not_an_empty_name
    initial_state: {queued: ""}
    expected_error: {category: routing_error}

  - name: not_null
    initial_state: {queued: null}
    expected_error: {category: routing_error}
