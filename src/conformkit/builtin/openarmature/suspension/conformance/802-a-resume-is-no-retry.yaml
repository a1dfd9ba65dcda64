state:
  fields: {}
entry: ask
nodes:
  ask:
    middleware: [{type: retry, max_attempts: 3}]
    flaky: {failure_sequence: [{category: provider_unavailable, message: connection reset}]}
    suspend_with_descriptor: {signal_id: answer, mark_node_completed: false}
edges:
  - {from: ask, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

invocations:
  - expected:
      observer_events:
        log: [{attempt_index: 0}, {attempt_index: 1}]
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {}
    expected:
      observer_events:
        log: [{attempt_index: 1}]
