subgraph:
  name: tally
  state:
    fields:
      quantity: {type: int, default: 0}
  entry: overwrite
  nodes:
    overwrite: {update: {quantity: 1}}
  edges:
    - {from: overwrite, to: END}

state:
  fields:
    amount: {type: int, default: 0}
    raw: {type: any, default: a dozen}
entry: work
edges:
  - {from: work, to: END}

cases:
  - name: at_the_exit
    nodes:
      work: {update: {amount: a dozen}}
    expected_error: {category: state_validation_error}

  - name: at_a_subgraphs_entry
    nodes:
      work: {subgraph: tally, inputs: {quantity: raw}, outputs: {amount: quantity}}
    expected: {outcome: errored}

  - name: at_the_entry
    initial_state: {amount: a dozen}
    nodes:
      work: {update: {amount: 12}}
    expected_error: {category: state_validation_error}
