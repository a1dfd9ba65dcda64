state:
  schema_version: v4
  fields:
    value: {type: int, default: 0}
entry: keep
nodes:
  keep: {update: {}}
edges:
  - {from: keep, to: END}
session_id: ann

cases:
  - name: the_store_cannot_load
    session_store: {type: in_memory, behavior: {load_raises: session_load_failed}}
    expected:
      error: {category: session_load_failed}
      execution_order: []
      no_session_save: true

  - name: a_migration_raises
    session_store: in_memory
    seeded_session: &old {schema_version: v1, state: {value: 1}}
    session_migrations:
      - {from_version: v1, to_version: v2, migrate: add_ten_to_value}
      - {from_version: v2, to_version: v3, migrate: raises_keyerror}
      - {from_version: v3, to_version: v4, migrate: multiply_value_by_two}
    expected:
      error: {category: session_state_migration_failed}
      migrations_run: [v1->v2, v2->v3]
      execution_order: []
      no_session_save: true

  - name: two_chains_of_one_length
    session_store: in_memory
    seeded_session: *old
    session_migrations:
      - {from_version: v1, to_version: v2, migrate: add_ten_to_value}
      - {from_version: v1, to_version: v3, migrate: add_ten_to_value}
      - {from_version: v2, to_version: v4, migrate: multiply_value_by_two}
      - {from_version: v3, to_version: v4, migrate: multiply_value_by_two}
    expected:
      error:
        category: session_state_migration_chain_ambiguous
        carries: {from_version: v1, to_version: v4}
