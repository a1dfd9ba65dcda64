subgraphs:
  waiting:
    state: &job
      fields:
        result: {type: int, default: 0}
    entry: gate
    nodes:
      gate: {suspend_with_descriptor: {signal_id: approval}}
    edges:
      - {from: gate, to: END}
  waiting_again:
    state: *job
    entry: gate
    nodes:
      gate: {suspend_with_descriptor: {signal_id: approval, mark_node_completed: false}}
    edges:
      - {from: gate, to: END}
  nested:
    state: *job
    entry: descend
    nodes:
      descend: {subgraph: waiting}
    edges:
      - {from: descend, to: END}

state:
  fields:
    results: {type: list<int>, reducer: append, default: []}
entry: run_all
edges:
  - {from: run_all, to: report}
  - {from: report, to: END}

cases:
  - name: a_resume_goes_on_after_it
    nodes:
      run_all:
        fan_out: &one {subgraph: waiting, count: 1, collect_field: result, target_field: results}
      report: {update: {}}
    invocations:
      - expected: {suspending_node: run_all}
      - resume_invocation: <from previous suspended outcome>
        signal_payload: {}
        expected:
          execution_order: [report]

  - name: or_runs_it_anew
    nodes:
      run_all: {fan_out: {<<: *one, subgraph: waiting_again}}
      report: {update: {}}
    invocations:
      - expected: {suspending_node: run_all}
      - resume_invocation: <from previous suspended outcome>
        signal_payload: {}
        expected: {suspending_node: run_all}

  - name: collect_forbids_it_at_any_depth
    nodes:
      run_all: {fan_out: {<<: *one, subgraph: nested, error_policy: collect}}
      report: {update: {}}
    expected:
      error: {category: suspension_in_unsupported_context}
