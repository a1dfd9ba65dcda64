harness: {mode: sessioned}
state:
  schema_version: v2
  fields:
    answer: {type: string, default: ""}
entry: ask
nodes:
  ask: {raises: the key has expired, error_category: provider_authentication}
edges:
  - {from: ask, to: END}
session_store: in_memory

cases:
  - name: bad_credentials
    transmissions:
      - session_id: ann
        expected: {error_category: provider_authentication, error_bucket: user_correctable}

  - name: a_missing_migration
    seeded_session: {schema_version: v1, state: {answer: Hello.}}
    transmissions:
      - session_id: ann
        expected: {error_category: session_state_migration_missing, error_bucket: session_terminating}
