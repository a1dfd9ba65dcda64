spec_versions: {since: "0.120.0"}

subgraph:
  name: archive
  state: {fields: {}}
  entry: file
  nodes:
    file: {emits_log: {message: filed, level: INFO}}
  edges:
    - {from: file, to: END}

state: {fields: {pages: {type: int, default: 0}}}
entry: scan
nodes:
  scan: {emits_log: {message: scanned, level: INFO}, update: {pages: 3}}
  keep: {subgraph: archive}
edges:
  - {from: scan, to: keep}
  - {from: keep, to: END}
detached_subgraphs: [archive]
run_count: 2

expected:
  final_state_bounds: {pages: {min: 3, max: 3}}
  traces:
    - trace_id: <trace_id_own>
      span_tree:
        - children: [{name: scan}, {name: keep, links: [{target_trace_id: <trace_id_apart>}]}]
    - trace_id: <trace_id_apart>
  log_records:
    - {body: scanned, trace_id: <trace_id_own>}
    - {body: filed, trace_id: <trace_id_apart>}
  langfuse_traces:
    - metadata: {entry_node: scan, correlation_id: <corr_id_shared>}
    - metadata: {detached_from_invocation_id: <uuid>, correlation_id: <corr_id_shared>}
