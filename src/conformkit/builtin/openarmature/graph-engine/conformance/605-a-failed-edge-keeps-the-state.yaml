state:
  fields:
    score: {type: int, default: 0}
entry: rate
nodes:
  rate: {update: {score: 7}}
edges:
  - from: rate
    condition: {callable: edge_raises, message: no threshold is set}

expected_error:
  category: edge_exception
  cause_message: no threshold is set
  recoverable_state: {score: 7}
