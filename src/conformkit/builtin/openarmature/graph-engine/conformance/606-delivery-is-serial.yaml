subgraph:
  name: review
  state: &state
    fields:
      done: {type: bool, default: false}
  entry: read
  nodes:
    read: {update: {done: true}}
  edges:
    - {from: read, to: END}

state: *state
entry: check
nodes:
  check: {subgraph: review}
edges:
  - {from: check, to: END}

cases:
  - name: two_observers_never_overlap
    observers:
      - {name: first, attach: graph, target: outer, behavior: record, sleep_ms_per_event: 100}
      - {name: second, attach: graph, target: outer, behavior: record, sleep_ms_per_event: 100}
    invoke:
      drain: {timeout_seconds: 0.3}
    expected:
      drain_summary: {timeout_reached: true, undelivered_count_min: 1}

  - name: nor_do_those_of_different_kinds
    observers:
      - {name: outer, attach: graph, target: outer, behavior: record, sleep_ms_per_event: 100}
      - {name: inner, attach: graph, target: review, behavior: record, sleep_ms_per_event: 100}
      - {name: scoped, attach: invocation, target: outer, behavior: record, sleep_ms_per_event: 100}
    invoke:
      drain: {timeout_seconds: 0.5}
    expected:
      drain_summary: {timeout_reached: true, undelivered_count_min: 1}

  - name: a_quick_observer_waits_for_a_slow_one
    observers:
      - {name: scoped_z, attach: invocation, target: outer, behavior: record}
      - {name: scoped_a, attach: invocation, target: outer, behavior: record}
      - {name: inner, attach: graph, target: review, behavior: record}
      - {name: slow, attach: graph, target: outer, behavior: record, sleep_ms_per_event: 20}
      - {name: quick, attach: graph, target: outer, behavior: record}
    expected:
      delivery_order:
        - {observer: slow, phase: started}
        - {observer: quick, phase: started}
        - {observer: inner, phase: started}
        - {observer: scoped_z, phase: started}
        - {observer: scoped_a, phase: started}
        - {observer: slow, phase: completed}
        - {observer: quick, phase: completed}
        - {observer: inner, phase: completed}
        - {observer: scoped_z, phase: completed}
        - {observer: scoped_a, phase: completed}
