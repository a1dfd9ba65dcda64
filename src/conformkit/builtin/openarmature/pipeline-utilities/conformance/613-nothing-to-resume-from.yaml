state:
  fields:
    done: {type: bool, default: false}
entry: work
nodes:
  work: {update: {done: true}}
edges:
  - {from: work, to: END}

invoke: {resume_invocation: order-7}
expected_error: {category: checkpoint_not_found}
