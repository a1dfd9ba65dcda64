# What pins each MUST of graph-engine. The labels are model-labelled.
- section: Graph Engine
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 2
  digest: 828b84c0
  about: the state is validated on the way in and out
  cases: [graph-engine/600-state-is-validated]
- section: 2
  digest: 21943d66
  about: a node is awaited
  cases: [graph-engine/001-linear-static-flow, pipeline-utilities/033-parallel-branches-fail-fast]
- section: 2
  digest: bcfdff52
  about: a node leaves its state alone
  unobservable: "It binds an application, and no implementation."
- section: 2
  digest: 5653778b
  about: the eight reducers exist
  cases:
    - graph-engine/003-reducer-last-write-wins
    - graph-engine/004-reducer-append
    - graph-engine/005-reducer-merge
    - graph-engine/026-reducer-concat-flatten
    - graph-engine/027-reducer-merge-all
    - graph-engine/034-reducer-bounded-append
    - graph-engine/035-reducer-dedupe-append
    - graph-engine/036-reducer-merge-by-key
    - graph-engine/501-reducers-go-no-further
    - graph-engine/900-reducers-meet-repeats
- section: 2
  digest: 2ece9353
  about: concat_flatten takes two lists
  cases:
    - graph-engine/601-reducers-refuse-other-shapes::concat_flatten_onto_a_text
    - graph-engine/601-reducers-refuse-other-shapes::concat_flatten_and_an_empty_mapping
- section: 2
  digest: 3500cdb6
  about: and lists within the update
  cases: ["graph-engine/026-reducer-concat-flatten::non_list_element_raises_reducer_error"]
- section: 2
  digest: 5eedb04c
  about: "its error names field and reducer, and has a cause"
  laws: [reducer-error-names-its-source, wrapping-error-keeps-its-cause]
- section: 2
  digest: e80460f7
  about: concat_flatten does not guess the shape
  cases: ["graph-engine/601-reducers-refuse-other-shapes::concat_flatten_and_a_flat_list"]
- section: 2
  digest: 9383cde4
  about: mixed shapes need a custom reducer
  unobservable: "It binds an application, and no implementation."
- section: 2
  digest: 0170ad42
  about: merge_all folds into a mapping
  cases: ["graph-engine/601-reducers-refuse-other-shapes::merge_all_onto_a_list"]
- section: 2
  digest: 27d145ea
  about: its update is a list
  cases: ["graph-engine/601-reducers-refuse-other-shapes::merge_all_and_one_mapping"]
- section: 2
  digest: bff3d047
  about: of mappings
  cases:
    - graph-engine/027-reducer-merge-all::non_mapping_element_raises_reducer_error
    - graph-engine/601-reducers-refuse-other-shapes::merge_all_and_a_list_of_pairs
- section: 2
  digest: b2d71dc6
  about: merge_all does not guess the shape
  cases: ["graph-engine/601-reducers-refuse-other-shapes::merge_all_and_one_mapping"]
- section: 2
  digest: bd570a69
  about: mixed shapes need a custom reducer
  unobservable: "It binds an application, and no implementation."
- section: 2
  digest: cf2c1a97
  about: the bound is positive
  cases:
    - graph-engine/037-reducer-configuration-invalid-max-len::bounded_append_max_len_zero_raises_at_compilation
    - graph-engine/601-reducers-refuse-other-shapes::bounded_append_with_a_negative_bound
- section: 2
  digest: a2ca62eb
  about: bounded_append takes two lists
  cases:
    - graph-engine/038-reducer-error-non-list-update
    - graph-engine/601-reducers-refuse-other-shapes::bounded_append_onto_a_text
- {section: 2, digest: 517be4d9, about: the oldest items go, cases: [graph-engine/034-reducer-bounded-append, "graph-engine/501-reducers-go-no-further::bounded_append_cuts_a_prior_that_is_too_long"]}
- section: 2
  digest: 9d5df0a6
  about: a key of dedupe_append is hashable
  cases: ["graph-engine/601-reducers-refuse-other-shapes::dedupe_append_and_a_mapping_as_key"]
- section: 2
  digest: c31a379d
  about: the last of equal keys is replaced
  cases: ["graph-engine/036-reducer-merge-by-key::merge_by_key_duplicate_keys_in_prior_and_update_last_wins"]
- section: 2
  digest: 0485fb30
  about: the last of equal keys is replaced
  cases:
    - graph-engine/036-reducer-merge-by-key::merge_by_key_duplicate_keys_in_prior_and_update_last_wins
    - graph-engine/900-reducers-meet-repeats::merge_by_key
- {section: 2, digest: 18d7f92d, about: merge_by_key keeps the order, cases: [graph-engine/036-reducer-merge-by-key]}
- section: 2
  digest: 80c11bbd
  about: a key of merge_by_key is hashable
  cases: ["graph-engine/601-reducers-refuse-other-shapes::merge_by_key_and_a_list_as_key"]
- section: 2
  digest: a813c62f
  about: a mapping names declared fields
  cases:
    - graph-engine/007-compile-errors::mapping_references_undeclared_field
    - graph-engine/602-every-side-of-a-mapping-is-checked
- section: 2
  digest: 89553b31
  about: why a type check is a SHOULD
  unobservable: It mentions the keyword and requires nothing itself.
- section: 2
  digest: 631565a5
  about: so does a set
  cases:
    - graph-engine/041-declared-boundary-compile-errors::declared_field_absent_on_schema
    - graph-engine/602-every-side-of-a-mapping-is-checked
- section: 2
  digest: 9be11371
  about: sets and mappings exclude each other
  cases:
    - graph-engine/041-declared-boundary-compile-errors::conflicting_projection_forms
    - graph-engine/602-every-side-of-a-mapping-is-checked
- section: 2
  digest: 8587cbb4
  about: a round trip draws a warning
  cases:
    - graph-engine/042-reducer-round-trip-warning
    - graph-engine/604-round-trips
    - pipeline-utilities/077-fan-out-round-trip-warning
    - pipeline-utilities/078-fan-out-collect-round-trip-warning
    - pipeline-utilities/608-what-a-branch-is::a_round_trip
- section: 2
  digest: 1a3420eb
  about: a warning is no error
  unobservable: It mentions the keyword and requires nothing itself.
- section: 2
  digest: 659e5fe2
  about: the entry is declared
  cases:
    - graph-engine/007-compile-errors::no_declared_entry
    - graph-engine/603-flaws-of-a-topology::the_entry_is_not_the_first_node
- section: 2
  digest: 0358f3e9
  about: a flawed graph does not compile
  cases: [graph-engine/007-compile-errors, graph-engine/603-flaws-of-a-topology]
- section: 2
  digest: 6180b641
  about: the categories of compile errors
  cases:
    - graph-engine/007-compile-errors
    - graph-engine/037-reducer-configuration-invalid-max-len
    - graph-engine/041-declared-boundary-compile-errors
- section: 3
  digest: f4118c3f
  about: a node's event follows its merge and its edge
  cases: [graph-engine/012-observer-basic-firing, graph-engine/020-observer-edge-error-events]
- section: 3
  digest: 06aaf3ea
  about: a failure has its event
  cases:
    - graph-engine/014-observer-error-event
    - graph-engine/020-observer-edge-error-events
    - graph-engine/601-reducers-refuse-other-shapes::append_and_a_text
  laws: [started-attempt-is-closed]
- section: 4
  digest: 19fa1c4f
  about: a node's failure keeps the state
  cases: [graph-engine/009-node-exception-propagation, graph-engine/605-a-failed-edge-keeps-the-state]
  laws: [failure-keeps-the-state]
- section: 4
  digest: 5edddb77
  about: what a reducer's error names and keeps
  cases: [graph-engine/601-reducers-refuse-other-shapes]
  laws: [reducer-error-names-its-source, wrapping-error-keeps-its-cause]
- section: 4
  digest: fae1083f
  about: it has the state before the merge
  cases: ["graph-engine/601-reducers-refuse-other-shapes::append_and_a_text"]
  laws: [failure-keeps-the-state]
- section: 4
  digest: 593dcc63
  about: an unknown route is an error
  cases: [graph-engine/008-routing-error, graph-engine/020-observer-edge-error-events]
- section: 4
  digest: d7bde0be
  about: that error keeps the state
  cases: [graph-engine/008-routing-error]
  laws: [failure-keeps-the-state]
- section: 4
  digest: e73419c0
  about: a validation error names the field
  cases: [graph-engine/600-state-is-validated]
  laws: [validation-error-names-a-field]
- section: 4
  digest: de5aa92a
  about: the categories of runtime errors
  cases:
    - graph-engine/008-routing-error
    - graph-engine/009-node-exception-propagation
    - graph-engine/020-observer-edge-error-events
    - graph-engine/038-reducer-error-non-list-update
    - graph-engine/600-state-is-validated
- section: 5
  digest: 517fab96
  about: runs are deterministic
  cases:
    - graph-engine/010-determinism
    - pipeline-utilities/037-parallel-branches-determinism
    - pipeline-utilities/503-a-slow-instance-keeps-its-place
- {section: 6, digest: a34e0e25, about: observers can be registered, cases: [graph-engine/012-observer-basic-firing]}
- section: 6
  digest: fc4f60f2
  about: an observer alters nothing
  cases:
    - graph-engine/610-observers-change-nothing::not_a_state
    - graph-engine/015-observer-error-isolation
- section: 6
  digest: c584a20e
  about: "on a graph, and for one invocation"
  cases:
    - graph-engine/012-observer-basic-firing
    - graph-engine/024-drain-timeout-clean-state-for-next-invocation
    - graph-engine/607-observers-of-one-invocation
- section: 6
  digest: 03c148b3
  about: an observer is awaited
  cases: [graph-engine/025-drain-no-timeout-waits-for-all, graph-engine/606-delivery-is-serial]
- section: 6
  digest: e84940d7
  about: the run does not wait for observers
  cases: [graph-engine/022-drain-timeout-elapses-with-undelivered, graph-engine/030-drain-events-for-timeout]
- {section: 6, digest: 1e42ce7e, about: nor is it slowed by them, cases: [graph-engine/030-drain-events-for-timeout]}
- section: 6
  digest: 1bf6f8d4
  about: delivery is serial and ordered
  cases:
    - graph-engine/012-observer-basic-firing
    - graph-engine/013-observer-subgraph-namespacing-and-ordering
    - graph-engine/606-delivery-is-serial
- section: 6
  digest: 21cc177c
  about: invoke returns before delivery ends
  cases: [graph-engine/022-drain-timeout-elapses-with-undelivered]
- section: 6
  digest: a750e2ca
  about: an observer's error leaves the run alone
  cases: [graph-engine/015-observer-error-isolation, graph-engine/607-observers-of-one-invocation]
- section: 6
  digest: f7610721
  about: and the other observers
  cases: [graph-engine/015-observer-error-isolation, graph-engine/607-observers-of-one-invocation]
- {section: 6, digest: 0702f342, about: and the later events, cases: [graph-engine/015-observer-error-isolation]}
- section: 6
  digest: cdc08c6d
  about: drain waits for every event
  cases: [graph-engine/025-drain-no-timeout-waits-for-all]
- section: 6
  digest: 1e42dd58
  about: a short-lived process drains
  unobservable: "It binds an application, and no implementation."
- section: 6
  digest: 272bcb3b
  about: later events need another drain
  unobservable: "It binds an application, and no implementation."
- section: 6
  digest: 17ef4421
  about: drain takes a timeout
  cases:
    - graph-engine/022-drain-timeout-elapses-with-undelivered
    - graph-engine/023-drain-timeout-not-reached-fast-observers
- section: 6
  digest: ac613384
  about: and returns by it
  cases:
    - graph-engine/022-drain-timeout-elapses-with-undelivered
    - graph-engine/608-drains-at-their-limits::zero_does_not_wait
- section: 6
  digest: e9ed4062
  about: workers stop at the timeout
  cases: [graph-engine/024-drain-timeout-clean-state-for-next-invocation]
- section: 6
  digest: 17554b5b
  about: nothing leaks into the next invocation
  cases: [graph-engine/024-drain-timeout-clean-state-for-next-invocation]
- section: 6
  digest: dc38a38a
  about: an invalid timeout is refused
  cases: ["graph-engine/608-drains-at-their-limits::a_negative_timeout_and_nan_are_refused"]
- section: 6
  digest: 48791103
  about: drain returns a summary
  cases: [graph-engine/023-drain-timeout-not-reached-fast-observers]
- section: 6
  digest: 4621c402
  about: with a count and a flag
  cases: [graph-engine/022-drain-timeout-elapses-with-undelivered]
- section: 6
  digest: be764b83
  about: also without a timeout
  cases: [graph-engine/025-drain-no-timeout-waits-for-all]
- section: 6
  digest: 49796d9b
  about: one invocation's events can be drained
  cases: [graph-engine/028-drain-events-for-basic-synchronization, graph-engine/029-drain-events-for-snapshot-semantic]
- section: 6
  digest: 239992c6
  about: events belong to their invocation
  cases:
    - graph-engine/032-drain-events-for-fan-out-coverage
    - graph-engine/033-drain-events-for-parallel-branches-coverage
    - graph-engine/608-drains-at-their-limits::other_events_are_not_waited_for
  laws: [events-name-their-invocation]
- section: 6
  digest: e05026ab
  about: later events need another drain
  unobservable: "It binds an application, and no implementation."
- section: 6
  digest: 1b9b25e1
  about: an invalid timeout is refused
  cases: ["graph-engine/608-drains-at-their-limits::a_negative_timeout_and_nan_are_refused"]
- section: 6
  digest: f1c2522f
  about: that drain returns by its timeout
  cases: [graph-engine/030-drain-events-for-timeout, "graph-engine/608-drains-at-their-limits::nor_for_one_invocation"]
- {section: 6, digest: aea4600e, about: and cancels nothing, cases: [graph-engine/030-drain-events-for-timeout]}
- section: 6
  digest: 11fe0305
  about: its summary is the same
  cases: [graph-engine/028-drain-events-for-basic-synchronization, graph-engine/030-drain-events-for-timeout]
- section: 6
  digest: 541385f1
  about: it returns at once when nothing is left
  cases: ["graph-engine/608-drains-at-their-limits::other_events_are_not_waited_for"]
- section: 6
  digest: 9efd49a2
  about: a running invocation keeps its observers
  cases: ["graph-engine/610-observers-change-nothing::nor_the_audience_of_a_running_invocation"]
- section: 6
  digest: fc7dc997
  about: a namespace is a sequence
  cases: [graph-engine/013-observer-subgraph-namespacing-and-ordering, graph-engine/609-steps-count-executions]
  laws: [namespace-leads-to-the-node]
- section: 6
  digest: 3139276c
  about: a parent state for each enclosing graph
  cases: [graph-engine/019-subgraph-two-level-nesting]
  laws: [namespace-leads-to-the-node]
- section: 6
  digest: e7fdaf11
  about: inner nodes report an outer retry's attempt
  cases:
    - pipeline-utilities/036-parallel-branches-with-branch-middleware-retry
    - pipeline-utilities/601-attempts-are-counted-where-they-are-made
- section: 6
  digest: 4a49c647
  about: without retry the attempt is 0
  cases:
    - graph-engine/016-observer-attempt-index-default
    - graph-engine/609-steps-count-executions
    - pipeline-utilities/601-attempts-are-counted-where-they-are-made
- section: 6
  digest: d8ae502e
  about: the four keys of a fan-out's config
  laws: [dispatching-node-reports-its-config]
- section: 6
  digest: a52ff2f7
  about: a failed fan-out reports its config
  cases: ["pipeline-utilities/607-a-dispatch-that-fails::a_fan_out"]
  laws: [dispatching-node-reports-its-config]
- section: 6
  digest: 982076a0
  about: a failed fan-out reports its config
  cases: ["pipeline-utilities/607-a-dispatch-that-fails::a_fan_out"]
  laws: [dispatching-node-reports-its-config]
- section: 6
  digest: dd40bc30
  about: the four keys of the branches' config
  laws: [dispatching-node-reports-its-config]
- section: 6
  digest: e7d762f1
  about: failed branches report their config
  cases: ["pipeline-utilities/607-a-dispatch-that-fails::branches"]
  laws: [dispatching-node-reports-its-config]
- section: 6
  digest: 3094393f
  about: failed branches report their config
  cases: ["pipeline-utilities/607-a-dispatch-that-fails::branches"]
  laws: [dispatching-node-reports-its-config]
- {section: 6, digest: 80a9aa03, about: a completed event has one outcome, laws: [phase-decides-the-outcome-fields]}
- {section: 6, digest: 78590eb1, about: a started event has none, laws: [phase-decides-the-outcome-fields]}
- section: 6
  digest: 8e111979
  about: a suspended event has a descriptor alone
  laws: [phase-decides-the-outcome-fields]
- section: 6
  digest: d4d5692d
  about: an observer gets only its phases
  cases: [graph-engine/018-observer-phase-subscription, graph-engine/607-observers-of-one-invocation]
- section: 6
  digest: 0bb27144
  about: an observer gets only its phases
  cases: [graph-engine/018-observer-phase-subscription, graph-engine/607-observers-of-one-invocation]
- section: 6
  digest: 6d7101d6
  about: an event's states cannot be changed
  cases: ["graph-engine/610-observers-change-nothing::not_a_state"]
- section: 6
  digest: c3ab8f1b
  about: an event's states cannot be changed
  cases: ["graph-engine/610-observers-change-nothing::not_a_state"]
- section: 6
  digest: 73300978
  about: the events are the same in each run
  cases: [pipeline-utilities/011-middleware-determinism, graph-engine/012-observer-basic-firing]
- section: 6
  digest: 92719f01
  about: each call has a fresh id
  cases:
    - observability/067-llm-completion-event-call-id-always-present-and-distinct
    - observability/071-llm-failure-event-call-id-distinct-from-completion-event
  laws: [call-event-has-its-fields, one-event-ends-a-call]
- section: 6
  digest: 20ef139a
  about: which is stable and unique
  cases: [observability/115-llm-token-event-call-id-links-to-completion]
  laws: [one-event-ends-a-call]
- section: 6
  digest: a2afecb8
  about: an LLM call's completion is dispatched
  cases:
    - observability/050-llm-completion-event-dispatch
    - observability/056-llm-completion-event-strict-serial-ordering
  laws: [call-event-lies-within-its-attempt]
- section: 6
  digest: 5e2d2746
  about: with its payload
  cases:
    - observability/060-llm-completion-event-input-messages-populated
    - observability/061-llm-completion-event-output-content-populated
    - observability/063-llm-completion-event-request-extras-populated
  laws: [call-event-has-its-fields]
- section: 6
  digest: 14fd972c
  about: an accumulator redacts for itself
  unobservable: "It binds an application, and no implementation."
- section: 6
  digest: be7380d5
  about: and without an image's bytes
  cases: ["observability/650-events-hold-no-image::a_completion"]
  laws: [call-event-holds-no-image]
- section: 6
  digest: 20f2b4ce
  about: an LLM call's failure is dispatched
  cases:
    - observability/069-llm-failure-event-dispatch-on-provider-unavailable
    - observability/070-llm-failure-event-dispatch-on-provider-invalid-request
  laws: [call-event-lies-within-its-attempt]
- section: 6
  digest: 4360ad75
  about: never beside a completion
  cases: [observability/072-llm-failure-event-mutual-exclusion-with-completion-event]
  laws: [one-event-ends-a-call]
- section: 6
  digest: 311263ca
  about: nor with an image's bytes
  cases: ["observability/650-events-hold-no-image::a_failure"]
  laws: [call-event-holds-no-image]
- section: 6
  digest: f0f74251
  about: an embedding is dispatched
  cases: [observability/074-embedding-event-dispatch]
  laws: [call-event-lies-within-its-attempt]
- section: 6
  digest: 222acba3
  about: so is its failure
  cases: [observability/075-embedding-failure-event-dispatch-on-provider-unavailable]
  laws: [call-event-lies-within-its-attempt]
- section: 6
  digest: c3128e8e
  about: an embedding or a rerank has one event
  cases: [observability/076-embedding-event-mutual-exclusion, observability/101-rerank-event-mutual-exclusion]
  laws: [one-event-ends-a-call]
- section: 6
  digest: 3353f790
  about: a rerank is dispatched
  cases: [observability/099-rerank-event-dispatch]
  laws: [call-event-lies-within-its-attempt]
- section: 6
  digest: a8b558cc
  about: so is its failure
  cases: [observability/100-rerank-failure-event-dispatch-on-provider-unavailable]
  laws: [call-event-lies-within-its-attempt]
- {section: 6, digest: 1a613eea, about: a tool's scope only observes, open: No channel counts the runs of a mock tool.}
- section: 6
  digest: 879fef12
  about: a tool's outcome may come in a later turn
  open: No directive completes a tool call after its node.
- section: 6
  digest: 4b988106
  about: a tool call has one event
  cases: [observability/094-tool-call-event-mutual-exclusion]
  laws: [one-event-ends-a-call]
- section: 6
  digest: 3c8750b2
  about: dispatched when its outcome is known
  cases: [observability/092-tool-call-event-dispatch, observability/093-tool-call-failed-event-dispatch]
  laws: [call-event-lies-within-its-attempt]
- {section: History, digest: 730e76a8, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: 3398ed05, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: 5e41e437, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: 887343bc, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: 5e3005eb, about: a past change, unobservable: It is part of the change history.}
- {section: History, digest: d5b3aeef, about: a past change, unobservable: It is part of the change history.}
