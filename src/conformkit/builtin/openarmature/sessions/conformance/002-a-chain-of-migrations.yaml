state:
  schema_version: v3
  fields:
    value: {type: int, default: 0}
entry: keep
nodes:
  keep: {update: {}}
edges:
  - {from: keep, to: END}

session_store: in_memory
session_id: ann
seeded_session: {schema_version: v1, state: {value: 1}}
session_migrations:
  - {from_version: v2, to_version: v3, migrate: multiply_value_by_two}
  - {from_version: v1, to_version: v2, migrate: add_ten_to_value}

expected:
  saved_session_assertions: {schema_version: v3, state: {value: 22}}
