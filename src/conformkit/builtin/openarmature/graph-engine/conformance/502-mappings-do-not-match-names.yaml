subgraph:
  name: review
  state:
    fields:
      text: {type: string, default: ""}
      note: {type: string, default: inner}
  entry: read
  nodes:
    read: {update: {}}
  edges:
    - {from: read, to: END}

state:
  fields:
    draft: {type: string, default: Hello}
    note: {type: string, default: outer}
    seen: {type: string, default: ""}
entry: check
edges:
  - {from: check, to: END}

cases:
  - name: only_the_named_fields_cross
    nodes:
      check: {subgraph: review, inputs: {text: draft}, outputs: {seen: note}}
    expected:
      final_state: {draft: Hello, note: outer, seen: inner}

  - name: empty_outputs_return_nothing
    nodes:
      check: {subgraph: review, outputs: {}}
    expected:
      final_state: {draft: Hello, note: outer, seen: ""}
