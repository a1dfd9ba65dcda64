spec_versions: {since: "0.120.0"}

entry: visit
nodes:
  visit: {update: {value: 1, draft: hello}}
edges:
  - {from: visit, to: END}
session_store: in_memory

cases:
  - name: the_projection_returns
    state: {fields: {value: {type: int, default: 0}, draft: {type: string, default: ""}}}
    session_state: {fields: [value]}
    invocations:
      - session_id: ann
        expected:
          store_after: {ann: {state: {value: 1}}, bob: null}
      - session_id: bob
        expected:
          entry_state: {value: 0, draft: ""}
      - session_id: ann
        expected:
          entry_state: {value: 1, draft: ""}
          session_store_load_calls: 1
          session_store_save_calls: 1

  - name: a_migration_raises
    state: {schema_version: v2, fields: {value: {type: int, default: 0}, draft: {type: string, default: ""}}}
    session_id: ann
    seeded_session: {schema_version: v1, state: {value: 7}}
    session_migrations:
      - {from_version: v1, to_version: v2, migrate: raises_during_migration}
    expected_error:
      category: session_state_migration_failed
      cause: {raised_by_mock: raises_during_migration}
    expected:
      migrations_run: ["v1->v2"]
      store_after: {ann: {schema_version: v1, state: {value: 7}}}
