subgraphs:
  check:
    state: {fields: {n: {type: int, default: 0}}}
    entry: verify
    nodes:
      verify: {raises: no signature}
    edges:
      - {from: verify, to: END}

state:
  fields:
    results: {type: list, reducer: append, default: []}
entry: work
edges:
  - {from: work, to: END}

cases:
  - name: an_edge
    nodes:
      work: {update: {}}
    edges:
      - {from: work, condition: {callable: edge_raises, message: no threshold is set}}
    expected_error: {category: edge_exception}
    expected:
      span_tree:
        - children: [{name: work, status: ERROR, status_description: edge_exception}]

  - name: a_reducer
    nodes:
      work: {update: {results: no list}}
    expected_error: {category: reducer_error}
    expected:
      span_tree:
        - children: [{name: work, status: ERROR, status_description: reducer_error}]

  - name: a_callable_branch
    nodes:
      work:
        parallel_branches:
          branches: {sound: {call: {update: {}}}, broken: {call: {raises: no signature}}}
          error_policy: collect
    expected:
      span_tree:
        - children:
            - {name: work, status: OK, children: [{name: sound, status: OK}, {name: broken, status: ERROR}]}

  - name: a_branch_with_a_subgraph
    nodes:
      work:
        parallel_branches: {branches: {broken: {subgraph: check}}, error_policy: collect}
    expected: &within
      span_tree:
        - children:
            - {name: work, status: OK, children: [{children: [{name: verify, status: ERROR}]}]}

  - name: an_instance
    nodes:
      work:
        fan_out: {subgraph: check, count: 1, collect_field: n, target_field: results, error_policy: collect}
    expected: *within
