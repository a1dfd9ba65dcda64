state:
  schema_version: v5
  fields:
    count: {type: int, default: 0}
entry: keep
nodes:
  keep: {update: {}}
edges:
  - {from: keep, to: END}
checkpointer: sqlite
seeded_record: {schema_version: v1, state: {count: 1}}

cases:
  - name: two_chains_that_join_early
    migrations:
      - {from_version: v1, to_version: v2, migrate: identity_passthrough}
      - {from_version: v1, to_version: v3, migrate: identity_passthrough}
      - {from_version: v2, to_version: v4, migrate: identity_passthrough}
      - {from_version: v3, to_version: v4, migrate: identity_passthrough}
      - {from_version: v4, to_version: v5, migrate: identity_passthrough}
    resume: &ambiguous
      from_seeded_record: true
      expected_chain_ambiguity_error: checkpoint_state_migration_chain_ambiguous

  - name: two_chains_that_part_late
    migrations:
      - {from_version: v1, to_version: v2, migrate: identity_passthrough}
      - {from_version: v2, to_version: v3, migrate: identity_passthrough}
      - {from_version: v2, to_version: v4, migrate: identity_passthrough}
      - {from_version: v3, to_version: v5, migrate: identity_passthrough}
      - {from_version: v4, to_version: v5, migrate: identity_passthrough}
    resume: *ambiguous

  - name: a_detour_and_a_dead_end
    migrations:
      - {from_version: v1, to_version: v0, migrate: raises_keyerror}
      - {from_version: v1, to_version: v2, migrate: raises_keyerror}
      - {from_version: v2, to_version: v3, migrate: raises_keyerror}
      - {from_version: v3, to_version: v5, migrate: identity_passthrough}
      - {from_version: v1, to_version: v3, migrate: identity_passthrough}
    resume:
      from_seeded_record: true
      expected:
        final_state: {count: 1}
