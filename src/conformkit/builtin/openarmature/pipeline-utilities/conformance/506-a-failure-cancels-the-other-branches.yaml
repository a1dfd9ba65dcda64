subgraphs:
  payment:
    state: {fields: {paid: {type: bool, default: false}}}
    entry: wait
    nodes:
      wait: {sleep_ms: 5000}
      charge: {update: {paid: true}}
    edges:
      - {from: wait, to: charge}
      - {from: charge, to: END}

state: {fields: {paid: {type: bool, default: false}}}
entry: order
nodes:
  order:
    parallel_branches:
      branches:
        payment: {subgraph: payment, outputs: {paid: paid}}
        stock:
          call: {raises: sold out}
edges:
  - {from: order, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

expected_error: {category: parallel_branches_branch_failed, carries: {branch_name: stock}}
expected:
  observer_events:
    log: [{node_name: order}, {node_name: wait}, {node_name: stock}]
