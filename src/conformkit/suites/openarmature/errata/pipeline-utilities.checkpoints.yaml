- cases:
    pipeline-utilities/027-checkpoint-attempt-index-resets-on-resume::exhausted_retry_budget_resumes_with_fresh_budget: '300f69bc15bdddfb'
  reason: >-
    The node raises an error that has a category, and the case expects the category of the engine's wrapper. Most of
    the corpus expects the raised error's own in the same situation.
  evidence: >-
    Proposal 0127 §4.1 reads an asserted category as the one that the cause chain classifies to (pipeline-utilities §6.4).
  patch:
    - {op: replace, path: /first_run_expected_error/category, value: provider_rate_limit}

- cases:
    pipeline-utilities/050-checkpoint-fan-out-in-flight-instance-restart::in_flight_instance_restarts_from_subgraph_entry: '41f361e42e296daa'
  reason: &literal >-
    The node means to copy the field `input`, but `update_pure` writes the text "input", which the integer field refuses.
  evidence: &verbatim >-
    conformance-adapter §5.1: a value of `update_pure` is a constant literal, inlined verbatim. `update_from_field` is
    the directive that reads a field.
  patch:
    - {op: move, from: /subgraph/nodes/step_a/update_pure, path: /subgraph/nodes/step_a/update_from_field}

- cases:
    pipeline-utilities/055-checkpoint-schema-version-declared-class::declared_class_wins_over_runtime_subclass: '631b2157b26740dc'
    pipeline-utilities/056-checkpoint-fan-out-count-drift::shrunk_count_raises_checkpoint_record_invalid: '0a0e101f8747d452'
    pipeline-utilities/056-checkpoint-fan-out-count-drift::grown_count_raises_checkpoint_record_invalid: '4af440d99c1b26df'
  reason: *literal
  evidence: *verbatim
  patch:
    - {op: move, from: /subgraph/nodes/score/update_pure, path: /subgraph/nodes/score/update_from_field}
