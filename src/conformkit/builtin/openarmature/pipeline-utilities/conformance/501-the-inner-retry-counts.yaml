state:
  fields:
    answer: {type: string, default: ""}
entry: ask
nodes:
  ask:
    middleware:
      - &retry {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
      - *retry
    flaky:
      failure_sequence:
        - &down {category: provider_unavailable, message: restarting}
        - *down
      success_update: {answer: Ready.}
edges:
  - {from: ask, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

expected:
  final_state: {answer: Ready.}
  observer_events:
    log: [{attempt_index: 0}, {attempt_index: 1}, {attempt_index: 0}]
