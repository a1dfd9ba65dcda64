harness: {mode: stateless}
state:
  fields:
    score: {type: int, default: 0}
entry: rate
nodes:
  rate: {update: {score: 7}}
edges:
  - {from: rate, to: END}
session_store: in_memory

transmissions:
  - payload: {session_id: ann}
    expected:
      dispatch_path: "3.0"
      invoke_args: {session_id: null}
      final_state: {score: 7}
