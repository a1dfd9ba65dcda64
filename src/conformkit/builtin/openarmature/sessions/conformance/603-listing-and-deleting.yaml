state:
  fields:
    visits: {type: list<string>, reducer: append, default: []}
entry: visit
nodes:
  visit: {update: {visits: [seen]}}
edges:
  - {from: visit, to: END}
session_store: in_memory

cases:
  - name: every_session_is_listed
    invocations:
      - session_id: ann
      - session_id: bob
      - session_id: ann
        expected: {listed_sessions: [ann, bob]}

  - name: deleting_twice_is_no_error
    invocations: &deleting
      - session_id: ann
      - session_id: bob
        delete_sessions: [nobody, ann, ann]
        expected: {listed_sessions: [bob]}
      - session_id: ann
        expected: {loaded_session_state: null}

  - name: nor_in_a_database
    session_store: sqlite
    invocations: *deleting
