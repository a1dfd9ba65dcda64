# What pins each MUST of pipeline-utilities. The labels are model-labelled.
- section: Pipeline Utilities
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 2
  digest: 503e51ed
  about: "middleware returns an update, the spec's own too"
  cases:
    - pipeline-utilities/007-retry-middleware-success-on-second-attempt
    - pipeline-utilities/012-timing-middleware-basic-firing
    - pipeline-utilities/058-failure-isolation-static-degraded
- section: 2
  digest: a79bfb56
  about: middleware changes neither state nor engine
  open: "It binds the spec's own middleware too, and no case compares a state before and after each of those."
- section: 3
  digest: e9aff40c
  about: middleware for a node and for a graph
  cases:
    - pipeline-utilities/002-middleware-composition-ordering
    - pipeline-utilities/003-middleware-per-graph-vs-per-node-composition
    - pipeline-utilities/010-middleware-subgraph-isolation
- section: 6
  digest: f3cb97ee
  about: retry and timing exist
  cases:
    - pipeline-utilities/007-retry-middleware-success-on-second-attempt
    - pipeline-utilities/012-timing-middleware-basic-firing
- section: 6.1
  digest: 65444e0b
  about: what is transient
  cases:
    - pipeline-utilities/007-retry-middleware-success-on-second-attempt
    - pipeline-utilities/500-what-is-retried::a_model_that_is_loading
    - pipeline-utilities/600-the-default-classifier::an_unavailable_provider
- section: 6.1
  digest: 9c4da8e6
  about: what is not
  cases:
    - pipeline-utilities/009-retry-middleware-non-retryable-passthrough
    - pipeline-utilities/600-the-default-classifier
- section: 6.1
  digest: 0e4912bb
  about: a carrier is as transient as its cause
  cases:
    - pipeline-utilities/021-fan-out-with-instance-middleware-retry
    - pipeline-utilities/600-the-default-classifier::a_carrier_of_one
- section: 6.1
  digest: 3621f0ab
  about: the list follows llm-provider's
  unobservable: It binds the authors of later proposals.
- section: 6.1
  digest: 2c949158
  about: cancellation gets through retry
  cases: ["pipeline-utilities/603-cancellation-is-no-failure::for_retry"]
- section: 6.1
  digest: 6a630ad9
  about: cancellation gets through retry
  cases: ["pipeline-utilities/603-cancellation-is-no-failure::for_retry"]
- section: 6.1
  digest: 01f28445
  about: cancellation gets through retry
  cases: ["pipeline-utilities/603-cancellation-is-no-failure::for_retry"]
- {section: 6.1, digest: 34bdb85c, about: the default backoff, cases: [pipeline-utilities/615-the-default-backoff]}
- section: 6.1
  digest: 07a76297
  about: an update is never a failure
  cases: ["pipeline-utilities/600-the-default-classifier::not_an_update_that_tells_of_an_error"]
- section: 6.2
  digest: fe4f6d4c
  about: timing uses a monotonic clock
  open: No directive moves the wall clock during a run.
- section: 6.2
  digest: 80f4561b
  about: timing for a node and for a graph
  cases: [pipeline-utilities/012-timing-middleware-basic-firing, pipeline-utilities/614-timing-for-a-whole-graph]
- section: 6.2
  digest: e25ff4dd
  about: the form for a graph exists
  cases: [pipeline-utilities/614-timing-for-a-whole-graph]
- {section: 6.2, digest: 4c5bec82, about: and names each node, cases: [pipeline-utilities/614-timing-for-a-whole-graph]}
- section: 6.2
  digest: a18483cf
  about: a callback guards itself
  unobservable: "It binds an application, and no implementation."
- section: 6.3
  digest: ef561f0a
  about: cancellation gets through isolation
  cases: ["pipeline-utilities/603-cancellation-is-no-failure::for_isolation"]
- section: 6.3
  digest: 14053a41
  about: a cycle of causes ends the walk
  cases: [pipeline-utilities/616-a-cycle-of-causes]
- section: 6.3
  digest: a255b028
  about: a cycle of causes ends the walk
  cases: [pipeline-utilities/616-a-cycle-of-causes]
- section: 6.3
  digest: c6e2fb09
  about: so does a cause that is no error
  open: "No directive raises one, and Python cannot."
- section: 6.3
  digest: 92209715
  about: a carrier is as transient as its cause
  cases:
    - pipeline-utilities/021-fan-out-with-instance-middleware-retry
    - pipeline-utilities/600-the-default-classifier::a_carrier_of_one
- section: 6.3
  digest: cdc1666b
  about: why the lineage is a SHOULD
  unobservable: It mentions the keyword and requires nothing itself.
- section: 6.3
  digest: 16b321eb
  about: isolation is tied to no logging library
  unobservable: A run does not show what an engine depends on.
- section: 6.3
  digest: dbd2558c
  about: retry goes inside isolation
  unobservable: "It binds an application, and no implementation."
- section: 6.3
  digest: 7d38d96c
  about: retry goes inside isolation
  unobservable: "It binds an application, and no implementation."
- section: 6.4
  digest: 834cb5f9
  about: the classification of causes is public
  open: "A driver could report what the primitive returns for an error, and no channel asks for that."
- section: 7
  digest: 2f1a9d2d
  about: why a warning is a SHOULD
  unobservable: It mentions the keyword and requires nothing itself.
- section: 9
  digest: 3e2ecaac
  about: the items are a list
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::items_that_are_no_list"]
- section: 9
  digest: de0ec38d
  about: a count has no item field
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::a_count_with_an_item_field"]
- section: 9
  digest: 1a38a498
  about: the count field is a declared integer
  cases:
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::a_count_field_that_is_no_integer
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::an_unknown_count_field
- section: 9
  digest: e504ff46
  about: each field of a fan-out is declared
  cases: [pipeline-utilities/604-a-fan-out-is-checked-when-compiled]
- section: 9
  digest: 24d09f94
  about: each field of a fan-out is declared
  cases: [pipeline-utilities/604-a-fan-out-is-checked-when-compiled]
- section: 9
  digest: 24b45218
  about: the items are a list
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::items_that_are_no_list"]
- section: 9
  digest: 73ea9503
  about: items need an item field
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::items_without_an_item_field"]
- section: 9
  digest: ccbb7ea5
  about: the items are a list
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::items_that_are_no_list"]
- section: 9
  digest: d7979ea3
  about: a count is a number or a function
  cases: [pipeline-utilities/022-fan-out-count-and-concurrency-modes]
- section: 9
  digest: 0a2711c2
  about: a count has no item field
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::a_count_with_an_item_field"]
- section: 9
  digest: cff3e9a5
  about: either items or a count
  cases:
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::both_items_and_a_count
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::neither_items_nor_a_count
- section: 9
  digest: 470c5606
  about: either items or a count
  cases:
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::both_items_and_a_count
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::neither_items_nor_a_count
- section: 9
  digest: c93ad8f2
  about: on_empty has two values
  cases: [pipeline-utilities/604-a-fan-out-is-checked-when-compiled::an_unknown_on_empty]
- section: 9
  digest: 83690059
  about: the count field is a declared integer
  cases:
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::a_count_field_that_is_no_integer
    - pipeline-utilities/604-a-fan-out-is-checked-when-compiled::an_unknown_count_field
- section: 9.1
  digest: 5dd96aa2
  about: a callable leaves the state alone
  unobservable: "It binds an application, and no implementation."
- section: 9.1
  digest: af0d2853
  about: a negative count is refused
  cases: ["pipeline-utilities/504-the-numbers-of-a-fan-out::a_negative_count_is_not_empty"]
- section: 9.1
  digest: a04d65ce
  about: an empty fan-out is not retried
  cases: ["pipeline-utilities/600-the-default-classifier::not_an_empty_fan_out"]
- section: 9.2
  digest: 5dd96aa2
  about: a callable leaves the state alone
  unobservable: "It binds an application, and no implementation."
- section: 9.2
  digest: 84ca47b2
  about: the concurrency is positive or unbounded
  cases:
    - pipeline-utilities/504-the-numbers-of-a-fan-out::no_workers_is_not_unbounded
    - pipeline-utilities/605-instances-take-free-slots-in-order::all_at_once
- section: 9.2
  digest: d8f7423f
  about: instances start in order
  cases: [pipeline-utilities/605-instances-take-free-slots-in-order]
- section: 9.2
  digest: a88ab0ba
  about: the language's own concurrency is used
  unobservable: A run does not show which primitive the engine is built on.
- section: 9.2
  digest: 50e2e7a3
  about: no instance holds up another
  cases: ["pipeline-utilities/605-instances-take-free-slots-in-order::a_slow_one_holds_one_slot"]
- section: 9.2
  digest: 76ecb973
  about: a callable is pure
  unobservable: "It binds an application, and no implementation."
- section: 9.3
  digest: f063f128
  about: the target's reducer gets a list
  cases: [pipeline-utilities/017-fan-out-basic, pipeline-utilities/606-what-instances-get-and-give]
- section: 9.3
  digest: 175afb3d
  about: an extra output's reducer fits its values
  unobservable: "It binds an application, and no implementation."
- section: 9.3
  digest: b5c29b88
  about: an absent result is a null slot
  cases: ["pipeline-utilities/069-fan-out-degrade-refinements::absent_collect_field_yields_null_slot_no_raise"]
- section: 9.3
  digest: 327c9f3d
  about: a strict reducer needs a value
  unobservable: "It binds an application, and no implementation."
- section: 9.3
  digest: ce4967cf
  about: a strict reducer needs a value
  unobservable: "It binds an application, and no implementation."
- section: 9.4
  digest: 1b1f5136
  about: the order of completion changes nothing
  cases:
    - pipeline-utilities/503-a-slow-instance-keeps-its-place
    - pipeline-utilities/606-what-instances-get-and-give
    - pipeline-utilities/902-order-is-declared::failed_instances
    - pipeline-utilities/902-order-is-declared::more_than_ten_instances
- section: 9.4
  digest: 535586bf
  about: a callable is pure
  unobservable: "It binds an application, and no implementation."
- section: 9.5
  digest: b7ba8ed4
  about: a cancelled instance can clean up
  cases: [pipeline-utilities/602-cancellation-gets-through]
- section: 9.5
  digest: 5229cc7d
  about: a cancelled instance can clean up
  cases: [pipeline-utilities/602-cancellation-gets-through]
- section: 9.5
  digest: b109713a
  about: the errors field is declared
  cases: ["pipeline-utilities/604-a-fan-out-is-checked-when-compiled::an_unknown_errors_field"]
- section: 9.7
  digest: f4f7cfac
  about: an instance's retry lets cancellation through
  cases:
    - pipeline-utilities/602-cancellation-gets-through::through_retry
    - pipeline-utilities/603-cancellation-is-no-failure::for_retry
- section: 9.7
  digest: f39c57be
  about: an instance's retry lets cancellation through
  cases:
    - pipeline-utilities/602-cancellation-gets-through::through_retry
    - pipeline-utilities/603-cancellation-is-no-failure::for_retry
- section: 9.7
  digest: 1e50ada6
  about: every instance has the same middleware
  cases: ["pipeline-utilities/021-fan-out-with-instance-middleware-retry::instance_middleware_retry_succeeds"]
- section: 9.8
  digest: 878e7d95
  about: a fixed degraded update fills the slot
  cases:
    - pipeline-utilities/065-fan-out-failure-isolation-degrade-contribution::static_degraded_update_missing_collect_field_compile_error
- section: 9.8
  digest: f9bad445
  about: a computed one need not
  cases:
    - pipeline-utilities/065-fan-out-failure-isolation-degrade-contribution::callable_degrade_omits_collect_field_null_slot
- section: 9.8
  digest: 922b6de2
  about: a computed one need not
  cases:
    - pipeline-utilities/065-fan-out-failure-isolation-degrade-contribution::callable_degrade_omits_collect_field_null_slot
- section: 10.1
  digest: 9b65220a
  about: a checkpointer's four operations
  cases: [pipeline-utilities/025-checkpoint-resume-from-completed-position, pipeline-utilities/617-listing-and-deleting]
- section: 10.1
  digest: 38cd1df5
  about: a durable backend survives a crash
  open: No case kills the process that saved.
- section: 10.1
  digest: 735f47b1
  about: a memory backend says that it is not durable
  unobservable: It asks for documentation.
- section: 10.1
  digest: 00a83994
  about: what is loaded is what was saved
  cases: [pipeline-utilities/026-checkpoint-record-shape, pipeline-utilities/101-resume-a-fan-out]
  laws: [load-returns-the-last-save]
- section: 10.1
  digest: 7d8c14a6
  about: deleting an unknown id is no error
  cases: [pipeline-utilities/617-listing-and-deleting]
- section: 10.1
  digest: efb2c7f9
  about: a backend says which states it takes
  unobservable: It asks for documentation.
- section: 10.2
  digest: caaaf928
  about: a schema that evolves has a version
  unobservable: "It binds an application, and no implementation."
- section: 10.2
  digest: 81663ed4
  about: the version is the declared state's
  cases:
    - pipeline-utilities/055-checkpoint-schema-version-declared-class
    - pipeline-utilities/612-nested-progress-is-saved-apart
  laws: [record-identifies-its-run]
- section: 10.3
  digest: 7ef49861
  about: nested progress records its lineage
  cases: [pipeline-utilities/612-nested-progress-is-saved-apart]
  laws: [fan-out-progress-is-whole]
- section: 10.3.1
  digest: 4f2e60c4
  about: a save is stored when it returns
  cases: [pipeline-utilities/070-crash-injection-after-node-resume]
  laws: [load-returns-the-last-save]
- {section: 10.3.1, digest: 409729a2, about: a backend that defers says so, unobservable: It asks for documentation.}
- section: 10.5
  digest: 79d7fe3a
  about: a node can be run again
  unobservable: "It binds an application, and no implementation."
- section: 10.5
  digest: ba81406b
  about: a node can be run again
  unobservable: "It binds an application, and no implementation."
- section: 10.7
  digest: bc72b2e9
  about: a finished instance is not run again
  cases:
    - pipeline-utilities/048-checkpoint-fan-out-per-instance-resume-skips-completed
    - pipeline-utilities/067-crash-injection-fan-out-resume
    - pipeline-utilities/901-an-empty-result-is-a-result
- section: 10.7
  digest: a19eaf82
  about: nor counted twice
  cases:
    - pipeline-utilities/049-checkpoint-fan-out-per-instance-resume-append-reducer
    - pipeline-utilities/052-checkpoint-fan-out-collect-errors-resume
- section: 10.8
  digest: 4cc28bb5
  about: why an event for a save is a SHOULD
  unobservable: It mentions the keyword and requires nothing itself.
- section: 10.10
  digest: 0824b72d
  about: what a failed save does is written down
  unobservable: It asks for documentation.
- section: 10.10
  digest: 8f567271
  about: what a missing migration's error has
  cases: [pipeline-utilities/041-state-migration-missing, pipeline-utilities/045-state-migration-no-path-in-registry]
  laws: [migration-error-has-its-fields]
- section: 10.10
  digest: 70f6bbe0
  about: what a failed migration's error has
  cases:
    - pipeline-utilities/046-state-migration-function-raises
    - pipeline-utilities/610-migrations-that-go-wrong::the_chain_stops_at_a_failure
  laws: [wrapping-error-keeps-its-cause]
- section: 10.10
  digest: 724f596d
  about: a duplicate is refused before any resume
  cases: ["pipeline-utilities/610-migrations-that-go-wrong::a_pair_that_is_registered_twice"]
- section: 10.10
  digest: 04a00bc0
  about: an ambiguity's error has its versions
  cases:
    - pipeline-utilities/610-migrations-that-go-wrong::a_pair_that_is_registered_twice
    - pipeline-utilities/610-migrations-that-go-wrong::two_chains_of_one_length
- section: 10.11
  digest: 6fcbd96d
  about: an unfinished instance is no error
  cases: [pipeline-utilities/048-checkpoint-fan-out-per-instance-resume-skips-completed]
  laws: [fan-out-progress-is-whole]
- section: 10.11
  digest: 8c9c0eec
  about: the flag routes a saved result
  cases:
    - pipeline-utilities/052-checkpoint-fan-out-collect-errors-resume
    - pipeline-utilities/611-saved-progress-is-read-by-its-flags::a_result_that_looks_like_an_error
- section: 10.11
  digest: f07571d2
  about: a changed count is refused
  cases: [pipeline-utilities/056-checkpoint-fan-out-count-drift]
- section: 10.11
  digest: 3e99e99e
  about: and is not padded or cut
  cases: [pipeline-utilities/056-checkpoint-fan-out-count-drift]
- section: 10.11
  digest: 181ea28e
  about: before any instance runs
  cases: ["pipeline-utilities/611-saved-progress-is-read-by-its-flags::a_changed_count_runs_nothing"]
- section: 10.11
  digest: 374b37f8
  about: changed items need a fresh run
  unobservable: "It binds an application, and no implementation."
- section: 10.11
  digest: fc8f4017
  about: a finished instance has its result
  cases:
    - pipeline-utilities/048-checkpoint-fan-out-per-instance-resume-skips-completed
    - pipeline-utilities/052-checkpoint-fan-out-collect-errors-resume
- section: 10.11
  digest: f9188109
  about: it is finished only once that is saved
  cases:
    - pipeline-utilities/050-checkpoint-fan-out-in-flight-instance-restart
    - pipeline-utilities/067-crash-injection-fan-out-resume
- section: 10.11
  digest: 30f8bff7
  about: progress is matched by lineage
  cases:
    - pipeline-utilities/076-nested-fan-out-resume-lineage::nested_inner_fan_out_resume_skips_per_enclosing_lineage
- section: 10.11
  digest: 0c4c3616
  about: what does not match runs again
  cases: ["pipeline-utilities/076-nested-fan-out-resume-lineage::legacy_unlineaged_nested_entry_forces_full_re_run"]
- section: 10.11.2
  digest: 17a24cce
  about: the flag routes a saved result
  cases:
    - pipeline-utilities/052-checkpoint-fan-out-collect-errors-resume
    - pipeline-utilities/611-saved-progress-is-read-by-its-flags::a_result_that_looks_like_an_error
- section: 10.11.4
  digest: ec86f84d
  about: a batch is flushed when its fan-out ends
  cases: [pipeline-utilities/618-batches-end-with-their-fan-out]
- section: 10.12.1
  digest: 64b01ff7
  about: a backend that cannot migrate refuses
  open: A case cannot ask for a backend that is bound to the class.
- section: 10.12.1
  digest: 40580f60
  about: a backend says whether it migrates
  unobservable: It asks for documentation.
- section: 10.12.1
  digest: b94db65a
  about: a duplicate is refused before any resume
  cases: ["pipeline-utilities/610-migrations-that-go-wrong::a_pair_that_is_registered_twice"]
- section: 10.12.2
  digest: 914412a1
  about: another version is migrated
  cases: [pipeline-utilities/039-state-migration-additive-field, pipeline-utilities/040-state-migration-chain]
- section: 10.12.2
  digest: eef5fb78
  about: by the shortest chain
  cases: [pipeline-utilities/508-the-shortest-chain-migrates]
- section: 10.12.2
  digest: 2b0762a8
  about: which must be the only one
  cases:
    - pipeline-utilities/047-state-migration-chain-ambiguous::ambiguous_shortest_paths_at_resolution
    - pipeline-utilities/900-only-the-shortest-chains-count
- section: 10.12.2
  digest: f4bfd9f0
  about: an ambiguous chain is the user's to mend
  unobservable: "It binds an application, and no implementation."
- section: 10.12.2
  digest: ce09c64d
  about: a migration's error is wrapped
  cases: [pipeline-utilities/046-state-migration-function-raises]
- section: 10.12.2
  digest: 946f6568
  about: and ends the chain
  cases: ["pipeline-utilities/610-migrations-that-go-wrong::the_chain_stops_at_a_failure"]
- section: 10.12.2
  digest: 8b83fbdd
  about: a migration is pure
  unobservable: "It binds an application, and no implementation."
- section: 10.12.2
  digest: aa618031
  about: parent states are migrated alike
  cases: [pipeline-utilities/043-state-migration-parent-states-migrated]
- section: 10.12.2
  digest: e6cb55e0
  about: parent states are migrated alike
  cases: [pipeline-utilities/043-state-migration-parent-states-migrated]
- section: 10.12.3
  digest: 7bf763a5
  about: the same version is not migrated
  cases: [pipeline-utilities/042-state-migration-versions-match-no-op]
- section: 10.12.4
  digest: 4380d561
  about: "without migrations, one is missing"
  cases: [pipeline-utilities/041-state-migration-missing]
- section: 11.1.1
  digest: f509659d
  about: a branch is a subgraph or a function
  cases: ["pipeline-utilities/608-what-a-branch-is::not_both", "pipeline-utilities/608-what-a-branch-is::not_neither"]
- {section: History, digest: f3df8103, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: d1c1ac54, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: e8e44e36, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: 8e94bbf0, about: a past change, unobservable: It is part of the change history.}
