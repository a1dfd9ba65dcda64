subgraph:
  name: fetch
  state:
    fields:
      page: {type: string, default: ""}
  entry: connect
  nodes:
    connect: {update: {}}
    download:
      flaky:
        failure_sequence: [{category: provider_unavailable, message: reset}]
        success_update: {page: Hello.}
  edges:
    - {from: connect, to: download}
    - {from: download, to: END}

state:
  fields:
    pages: {type: list<string>, reducer: append, default: []}
entry: load
edges:
  - {from: load, to: report}
  - {from: report, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

cases:
  - name: around_a_subgraph
    nodes:
      load:
        subgraph: fetch
        middleware: &retry
          - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
      report: {update: {}}
    expected:
      observer_events:
        log:
          - {node_name: connect, attempt_index: 0}
          - {node_name: download, attempt_index: 0}
          - {node_name: connect, attempt_index: 1}
          - {node_name: download, attempt_index: 1}
          - {node_name: report, attempt_index: 0}

  - name: around_an_instance
    nodes:
      load:
        fan_out: {subgraph: fetch, count: 1, collect_field: page, target_field: pages, instance_middleware: *retry}
      report: {update: {}}
    expected:
      observer_events:
        log:
          - {node_name: load, attempt_index: 0}
          - {node_name: connect, attempt_index: 0, fan_out_index: 0}
          - {node_name: download, attempt_index: 0, fan_out_index: 0}
          - {node_name: connect, attempt_index: 1, fan_out_index: 0}
          - {node_name: download, attempt_index: 1, fan_out_index: 0}
          - {node_name: report, attempt_index: 0}
