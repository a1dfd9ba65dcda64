state:
  fields:
    answer: {type: string, default: ""}
entry: ask
edges:
  - {from: ask, to: END}

cases:
  - name: three_attempts_by_default
    entry: prepare
    edges:
      - {from: prepare, to: ask}
      - {from: ask, to: END}
    nodes:
      prepare: {update: {}}
      ask:
        middleware: [{type: retry, max_attempts: default}]
        raises: connection reset
        error_category: provider_unavailable
    observers:
      - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}
    expected:
      outcome: errored
      observer_events:
        log: [{node_name: prepare}, {attempt_index: 0}, {attempt_index: 1}, {attempt_index: 2}]

  - name: a_short_backoff_overtakes_a_slow_sibling
    subgraphs:
      retried:
        state: &nothing {fields: {}}
        entry: call
        nodes:
          call:
            middleware: [{type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0.01}}]
            flaky: {failure_sequence: [{category: provider_unavailable, message: connection reset}]}
        edges:
          - {from: call, to: END}
      slow:
        state: *nothing
        entry: wait
        nodes:
          wait: {sleep_ms: 400}
        edges:
          - {from: wait, to: END}
    nodes:
      ask:
        parallel_branches:
          branches: {retried: {subgraph: retried}, slow: {subgraph: slow}}
    observers:
      - {name: log, attach: graph, target: outer, behavior: record, phases: [completed]}
    expected:
      observer_events:
        log: [{node_name: call}, {node_name: call}, {node_name: wait}, {node_name: ask}]
