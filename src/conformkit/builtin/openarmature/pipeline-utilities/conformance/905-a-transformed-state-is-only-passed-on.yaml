state:
  fields:
    question: {type: string, default: original}
    heard: {type: string, default: ""}
entry: ask
edges:
  - {from: ask, to: END}
middleware:
  per_node:
    ask: [{type: state_transformer, changes: {question: redacted}}]

cases:
  - name: a_node_that_returns
    nodes:
      ask: {update_from_field: {heard: question}}
    expected:
      final_state: {question: original, heard: redacted}

  - name: a_node_that_raises
    nodes:
      ask: {raises: overloaded}
    expected_error: {category: node_exception, recoverable_state: {question: original, heard: ""}}
