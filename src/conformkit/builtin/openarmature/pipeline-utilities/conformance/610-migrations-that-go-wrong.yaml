state:
  schema_version: v4
  fields:
    count: {type: int, default: 0}
entry: keep
nodes:
  keep: {update: {}}
edges:
  - {from: keep, to: END}
checkpointer: sqlite

cases:
  - name: the_chain_stops_at_a_failure
    seeded_record: &old {schema_version: v1, state: {count: 1}}
    migrations:
      - {from_version: v1, to_version: v2, migrate: identity_passthrough}
      - {from_version: v2, to_version: v3, migrate: raises_keyerror}
      - {from_version: v3, to_version: v4, migrate: identity_passthrough}
    resume:
      from_seeded_record: true
      expected_error:
        category: checkpoint_state_migration_failed
        carries: {from_version: v2, to_version: v3}
      expected:
        migrations_run: [v1->v2, v2->v3]

  - name: a_pair_that_is_registered_twice
    migrations:
      - {from_version: v1, to_version: v4, migrate: identity_passthrough}
      - {from_version: v1, to_version: v4, migrate: identity_passthrough}
    expected_error:
      category: checkpoint_state_migration_chain_ambiguous
      raised_at: registration
      carries: {from_version: v1, to_version: v4}

  - name: two_chains_of_one_length
    seeded_record: *old
    migrations:
      - {from_version: v1, to_version: v2, migrate: identity_passthrough}
      - {from_version: v1, to_version: v3, migrate: identity_passthrough}
      - {from_version: v2, to_version: v4, migrate: identity_passthrough}
      - {from_version: v3, to_version: v4, migrate: identity_passthrough}
    resume:
      from_seeded_record: true
      expected_error:
        category: checkpoint_state_migration_chain_ambiguous
        carries: {from_version: v1, to_version: v4}

  - name: a_cycle_leads_nowhere
    seeded_record: *old
    migrations:
      - {from_version: v1, to_version: v2, migrate: identity_passthrough}
      - {from_version: v2, to_version: v1, migrate: identity_passthrough}
    resume:
      from_seeded_record: true
      expected_error:
        category: checkpoint_state_migration_missing
        carries: {from_version: v1, to_version: v4, registered_migrations_count: 2}
