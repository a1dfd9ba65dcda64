state:
  fields:
    answer: {type: string, default: ""}
    log: {type: list<string>, reducer: append, default: []}
entry: prepare
nodes:
  prepare: {update: {log: [prepared]}}
  ask: {suspend_with_descriptor: {signal_id: answer, mark_node_completed: false}}
edges:
  - {from: prepare, to: ask}
  - {from: ask, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record}

invocations:
  - expected: {suspending_node: ask}
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {answer: Perhaps.}
    expected:
      suspending_node: ask
      observer_events:
        log:
          - {phase: started, node_name: ask, attempt_index: 0, pre_state: {answer: Perhaps., log: [prepared]}}
          - {phase: suspended, node_name: ask}
