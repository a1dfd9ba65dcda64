state:
  fields:
    draft: {type: string, default: null}
    owner: {type: string, default: null}
initial_state: {draft: first try, owner: ann}
entry: discard
nodes:
  discard: {update: {draft: null}}
edges:
  - {from: discard, to: END}

expected:
  final_state: {draft: null, owner: ann}
