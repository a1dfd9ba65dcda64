subgraphs:
  vault:
    state: {fields: {n: {type: int, default: 0}}}
    entry: lock
    nodes:
      lock: {sleep_ms: 5, emits_log: {message: locked, level: INFO}}
    edges:
      - {from: lock, to: END}
  archive:
    state: {fields: {}}
    entry: file
    nodes:
      file: {update: {}}
      secure: {subgraph: vault}
    edges:
      - {from: file, to: secure}
      - {from: secure, to: END}

state: {fields: {locked: {type: list<int>, reducer: append, default: []}}}
entry: scan
edges:
  - {from: scan, to: keep}
  - {from: keep, to: report}
  - {from: report, to: END}
caller_metadata: {userId: ada, tenant: acme}

cases:
  - name: a_subgraph_within_another
    nodes: &nested
      scan: {sleep_ms: 5}
      keep: {subgraph: archive}
      report: {sleep_ms: 5}
    detached_subgraphs: [archive, vault]
    expected:
      traces:
        - span_tree:
            - attributes: {openarmature.graph.entry_node: scan}
              children: [{name: scan}, {name: keep, links: [{target_trace_id: <trace_id_archive>}]}, {name: report}]
        - trace_id: <trace_id_archive>
          span_tree:
            - attributes: {openarmature.graph.entry_node: file}
              children:
                - children: [{name: file}, {name: secure, links: [{target_trace_id: <trace_id_vault>}]}]
        - trace_id: <trace_id_vault>
          span_tree:
            - attributes: {openarmature.graph.entry_node: lock}
      langfuse_traces: [{userId: ada}, {userId: ada}, {userId: ada}]

  - name: the_instances_of_a_fan_out
    nodes:
      scan: {sleep_ms: 5}
      keep:
        fan_out: {subgraph: vault, count: 2, collect_field: n, target_field: locked}
      report: {sleep_ms: 5}
    detached_fan_outs: [keep]
    expected:
      traces:
        - span_tree: [{attributes: {openarmature.graph.entry_node: scan}}]
        - span_tree: [{attributes: {openarmature.graph.entry_node: lock}}]
        - span_tree: [{attributes: {openarmature.graph.entry_node: lock}}]
      langfuse_traces: [{userId: ada}, {userId: ada}, {userId: ada}]

  - name: in_a_session
    nodes: *nested
    detached_subgraphs: [archive]
    session_store: in_memory
    session_id: visit-1
    expected:
      langfuse_traces: [{sessionId: visit-1}, {sessionId: visit-1}]
