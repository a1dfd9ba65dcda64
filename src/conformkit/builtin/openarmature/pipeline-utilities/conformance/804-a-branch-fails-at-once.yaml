state:
  fields:
    done: {type: bool, default: false}
entry: both
nodes:
  both:
    parallel_branches:
      branches:
        hasty:
          call: {raises: no such customer}
        patient:
          call: {sleep_ms: 50, update: {done: true}}
edges:
  - {from: both, to: END}

expected_error: {category: parallel_branches_branch_failed}
