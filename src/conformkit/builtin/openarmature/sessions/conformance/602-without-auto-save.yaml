state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: draft
nodes:
  draft: {update: {log: [drafted]}}
  keep: {explicit_save_session: true}
  polish: {update: {log: [polished]}}
edges:
  - {from: draft, to: keep}
  - {from: keep, to: polish}
  - {from: polish, to: END}

session_store: in_memory
auto_save: false
session_id: ann
seeded_session: {state: {log: [opened]}}

expected:
  final_state: {log: [opened, drafted, polished]}
  saved_session_assertions: {state: {log: [opened, drafted]}}
