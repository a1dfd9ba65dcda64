state:
  fields:
    done: {type: bool, default: false}
entry: work
edges:
  - {from: work, to: END}

cases:
  - name: zero_does_not_wait
    nodes:
      work: {update: {done: true}}
    observers: &slow
      - {name: log, attach: graph, target: outer, behavior: accumulate, sleep_ms_per_event: 200}
    invoke:
      drain: {timeout_seconds: 0}
    expected:
      drain_summary: {timeout_reached: true, undelivered_count_min: 2}

  - name: nor_for_one_invocation
    nodes:
      work: {invoke_drain_events_for: {timeout_seconds: 0}}
    observers: *slow
    expected:
      node_drain_summaries:
        work: {timeout_reached: true, undelivered_count_min: 1}

  - name: no_timeout_waits_for_one_invocation
    nodes:
      work: {invoke_drain_events_for: {snapshot_observer: log}}
    observers: *slow
    expected:
      node_drain_summaries:
        work: {timeout_reached: false, undelivered_count: 0}
      node_accumulator_snapshots:
        work:
          log: [{phase: started, node_name: work}]
