state:
  schema_version: v3
  fields:
    v3_field: {type: string, default: ""}
entry: keep
nodes:
  keep: {update: {}}
edges:
  - {from: keep, to: END}

checkpointer: sqlite
seeded_record: {schema_version: v1, state: {}}
migrations:
  - {from_version: v1, to_version: v2, migrate: identity_passthrough}
  - {from_version: v2, to_version: v3, migrate: identity_passthrough}
  - {from_version: v1, to_version: v3, migrate: add_v3_field}
resume:
  from_seeded_record: true
  expected:
    final_state: {v3_field: v3_default}
