state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: draft
nodes:
  draft: {update: {log: [drafted]}}
  keep: {explicit_save_session: true}
  polish: {update: {log: [polished]}}
  keep_again: {explicit_save_session: true}
  sign: {update: {log: [signed]}}
edges:
  - {from: draft, to: keep}
  - {from: keep, to: polish}
  - {from: polish, to: keep_again}
  - {from: keep_again, to: sign}
  - {from: sign, to: END}
session_store: in_memory
session_id: ann

cases:
  - name: with_auto_save
    expected:
      saved_session_assertions: {state: {log: [drafted, polished, signed]}}

  - name: without_it
    auto_save: false
    expected:
      saved_session_assertions: {state: {log: [drafted, polished]}}
