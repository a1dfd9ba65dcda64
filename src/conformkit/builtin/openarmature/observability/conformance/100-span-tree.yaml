subgraphs:
  check:
    state: {fields: {ok: {type: bool, default: false}}}
    entry: verify
    nodes:
      verify: {raises: no signature}
    edges:
      - {from: verify, to: END}

state: {fields: {loaded: {type: bool, default: false}}}
entry: load
nodes:
  load: {update: {loaded: true}}
  review: {subgraph: check}
edges:
  - {from: load, to: review}
  - {from: review, to: END}

expected_error: {category: node_exception}
expected:
  span_tree:
    - name: openarmature.invocation
      status: ERROR
      attributes: {openarmature.graph.entry_node: load, openarmature.correlation_id: <corr_id_1>}
      children:
        - {name: load, status: OK, exception_recorded: false, children: []}
        - name: review
          status: ERROR
          children:
            - name: verify
              status: ERROR
              status_description: node_exception
              exception_recorded: true
              attributes: {openarmature.node.namespace: [review, verify], openarmature.correlation_id: <corr_id_1>}
              children: []
