state:
  fields:
    visits: {type: list<string>, reducer: append, default: []}
entry: visit
nodes:
  visit: {update: {visits: [seen]}}
edges:
  - {from: visit, to: END}

session_store: in_memory
invocations:
  - session_id: ann
  - session_id: bob
    expected:
      loaded_session_state: null
      final_state: {visits: [seen]}
  - session_id: ann
    expected:
      loaded_session_state: {visits: [seen]}
      saved_session_assertions: {state: {visits: [seen, seen]}}
