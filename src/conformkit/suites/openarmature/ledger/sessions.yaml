# What pins each MUST of sessions. The labels are model-labelled.
- section: Sessions
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 3
  digest: 5aba80da
  about: "a session is ambient, loaded and saved"
  cases:
    - sessions/001-session-basic-resume
    - sessions/012-session-observability
    - sessions/001-sessions-are-apart
    - sessions/900-the-end-saves-again
    - sessions/901-an-empty-value-is-kept
- section: 3
  digest: eb52b4c7
  about: its id ends with the invocation
  cases: [sessions/601-a-session-ends-with-its-invocation]
- section: 3
  digest: 44bd307f
  about: without an id the store is not called
  cases: [sessions/003-session-store-registered-no-id, sessions/601-a-session-ends-with-its-invocation]
- section: 5
  digest: 30bdd369
  about: a store's four operations
  cases: [sessions/001-session-basic-resume, sessions/603-listing-and-deleting]
- section: 5.3
  digest: 42d44489
  about: deleting an unknown session is no error
  cases:
    - sessions/603-listing-and-deleting::deleting_twice_is_no_error
    - sessions/603-listing-and-deleting::nor_in_a_database
- section: 5.4
  digest: 0c86e023
  about: every session is listed
  cases: ["sessions/603-listing-and-deleting::every_session_is_listed"]
- section: 5.5
  digest: 2a69a324
  about: the memory store is complete
  cases: ["sessions/603-listing-and-deleting::deleting_twice_is_no_error"]
- section: 6.3
  digest: eae116d2
  about: auto-save can be turned off
  cases: [sessions/005-session-auto-save-off, sessions/602-without-auto-save]
- section: 7
  digest: 816c8ece
  about: a failed migration ends the chain
  cases: ["sessions/600-a-failure-before-the-graph::a_migration_raises"]
- section: 7
  digest: 6d3f2be6
  about: and the graph does not run
  cases: [sessions/013-session-migration-function-raises, "sessions/600-a-failure-before-the-graph::a_migration_raises"]
- section: 10
  digest: 314d98d1
  about: nor does it after a failed load
  cases: ["sessions/600-a-failure-before-the-graph::the_store_cannot_load"]
- section: 10
  digest: 152dba1a
  about: a failed migration's category and cause
  cases: [sessions/013-session-migration-function-raises]
  laws: [wrapping-error-keeps-its-cause]
- section: 10
  digest: cf80f34c
  about: a failed migration ends the chain
  cases: ["sessions/600-a-failure-before-the-graph::a_migration_raises"]
- section: 10
  digest: 393e68b9
  about: and the graph does not run
  cases: [sessions/013-session-migration-function-raises, "sessions/600-a-failure-before-the-graph::a_migration_raises"]
