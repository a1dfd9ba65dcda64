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

  - name: other_events_are_not_waited_for
    nodes:
      work: {drain_events_of: {invocation_id: order-7, timeout_seconds: 0.1}}
    observers: *slow
    invocations:
      - caller_invocation_id: order-7
      - caller_invocation_id: order-8
        expected:
          node_drain_summaries:
            work: {timeout_reached: false, undelivered_count: 0}

  - name: a_negative_timeout_and_nan_are_refused
    nodes:
      work: {update: {done: true}}
    try_invalid_timeouts: true
    expected:
      timeouts_refused: {drain: [negative, nan], drain_events_for: [negative, nan]}

  - name: a_timeout_stops_the_observer_at_work
    nodes:
      work: {sleep_ms: 150}
    observers:
      - name: log
        attach: graph
        target: outer
        behavior: record
        phases: [completed]
        sleep_ms_per_event: {first_invocation: 100, subsequent_invocations: 0}
    invocations:
      - drain: {timeout_seconds: 0.02}
      - initial_state: {done: true}
        expected:
          observer_events:
            log: [{pre_state: {done: true}}]
