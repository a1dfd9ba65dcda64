harness: {mode: sessioned}
state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: greet
nodes:
  greet: {update: {log: [greeted]}}
edges:
  - {from: greet, to: END}
session_store: in_memory

transmissions:
  - payload: {}
    expected: &fresh
      dispatch_path: "3.1"
      final_state: {log: [greeted]}
  - payload: {}
    expected: *fresh
