- cases:
    pipeline-utilities/006-middleware-error-recovery: '19a7d5da015f7da0'
  reason: >-
    The case expects an attempt that raised to complete with a `post_state` once middleware recovers. Fixture 061
    expects such an attempt to complete with its error.
  evidence: >-
    Proposal 0127, open question 2: no implementation passes both. graph-engine §6 gives each attempt its own pair of
    events, with the error of a failed one, which is the reading of 061.
  patch:
    - {op: remove, path: /expected/expected_observer_event/post_state}
    - {op: replace, path: /expected/expected_observer_event/error_absent, value: false}

- cases:
    pipeline-utilities/008-retry-middleware-exhausted: '01890a4518b8d44a'
    pipeline-utilities/013-timing-middleware-failure-path: '3e139067f5619efd'
    pipeline-utilities/021-fan-out-with-instance-middleware-retry::instance_middleware_retry_exhausts_then_fail_fast: '8986c9d4e821c726'
  reason: &carrier >-
    The node raises an error that has a category, and the case expects the category of the engine's wrapper. Most of
    the corpus expects the raised error's own in the same situation.
  evidence: &classified >-
    Proposal 0127 §4.1 reads an asserted category as the one that the cause chain classifies to (pipeline-utilities §6.4).
  patch:
    - {op: replace, path: /expected_error/category, value: provider_rate_limit}

- cases:
    pipeline-utilities/009-retry-middleware-non-retryable-passthrough: '0048066f1065b43c'
  reason: *carrier
  evidence: *classified
  patch:
    - {op: replace, path: /expected_error/category, value: provider_authentication}

- cases:
    pipeline-utilities/016-retry-state-aware-classifier::state_blocks_retry: 'a587b5ba5aead23d'
    pipeline-utilities/060-failure-isolation-predicate-filtering::predicate_does_not_match_propagates_node_exception: 'dec95641b273be1d'
  reason: *carrier
  evidence: *classified
  patch:
    - {op: replace, path: /expected_error/category, value: provider_invalid_request}

- cases:
    pipeline-utilities/072-failure-isolation-catch-cause-chain::catch_non_matching_category_propagates: 'e31630000137a173'
  reason: *carrier
  evidence: *classified
  patch:
    - {op: replace, path: /expected_error/category, value: provider_unavailable}

- cases:
    pipeline-utilities/023-fan-out-empty-input::default_raises_on_empty_items_field: 'eac1886c42e041ee'
    pipeline-utilities/023-fan-out-empty-input::noop_opt_out_with_count_field: '78306cf996e3030d'
    pipeline-utilities/023-fan-out-empty-input::count_field_records_actual_count: 'e946a7a8df6ee539'
  reason: The fan-out's `item_field` is `anything`, which the subgraph does not declare.
  evidence: >-
    pipeline-utilities §9: `item_field` must name a declared field of the subgraph's state, or compiling fails with
    `mapping_references_undeclared_field`.
  patch:
    - {op: add, path: /subgraph/state/fields/anything, value: {type: int, default: 0}}

- cases:
    pipeline-utilities/061-failure-isolation-retry-three-piece-composition: 'e7da6b2a063040a6'
  reason: >-
    `outer_to_inner_ordering_load_bearing` says that the other order of the middleware would give another result. The
    case never runs that order, so nothing can be observed.
  evidence: conformance-adapter §5.9 checks a predicate against the executed outcome.
  patch:
    - {op: remove, path: /expected/invariants/outer_to_inner_ordering_load_bearing}
