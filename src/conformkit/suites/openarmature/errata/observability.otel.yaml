- cases:
    observability/007-otel-retry-attempt-spans::three_attempts_third_succeeds: 'efdbb8b79d753097'
  reason: >-
    The failed attempts' spans are expected to carry the provider's category. Fixture 119 expects `node_exception` of a
    span that failed in the same way, so no implementation passes both. The patch follows 119.
  evidence: >-
    observability §4.2 and §5.2 set the attribute to the graph-engine §4 category, which is `node_exception` for whatever
    a node raises. Proposal 0127 records the conflict as its open question 11.
  patch:
    - {op: replace, path: /expected/span_tree/0/children/0/attributes/openarmature.error.category, value: node_exception}
    - {op: replace, path: /expected/span_tree/0/children/1/attributes/openarmature.error.category, value: node_exception}

- cases:
    observability/007-otel-retry-attempt-spans::retry_exhausts_all_three_spans_error: 'cad82a14b2fca441'
  reason: >-
    The node raises `provider_rate_limit`, and the case expects `node_exception`. Fixture 090 and most others expect the
    raised error's own category in this situation.
  evidence: Proposal 0127 §4.1 reads the category through the engine's wrapper, and its §6.4 corrects this case.
  patch:
    - {op: replace, path: /expected_error/category, value: provider_rate_limit}

- cases:
    observability/011-otel-determinism::same_input_same_deterministic_span_content: 'b1cda3a72ac5239d'
  reason: >-
    Two edges leave `branch`, one of them under a `when` that nothing defines. The patch writes them as the one
    conditional edge that the fixture's comment describes.
  evidence: >-
    graph-engine §2 allows a node one outgoing edge, and refuses a second with `multiple_outgoing_edges`.
    conformance-adapter §5.3 defines `condition`.
  patch:
    - op: replace
      path: /edges/1
      value: {from: branch, condition: {if_field: counter, equals: 1, then: set_flag, else: END}}
    - {op: remove, path: /edges/2}

- cases:
    observability/058-implementation-attribution-otel::detached_subgraph_attribution_propagates_to_child_trace_invocation_span: '294ec9a73a5fb9db'
  reason: The parent trace leaves out the span of `after`, which the graph runs. Fixture 008 lists it for the same graph.
  evidence: Proposal 0127 §1.2 makes `children` complete, and its §6.3 adds this span.
  patch:
    - {op: add, path: /expected/traces/0/span_tree/0/children/-, value: {name: after, status: OK}}

- cases:
    observability/088-llm-metrics-token-and-duration::llm_completion_records_token_and_duration: 'a558db14de4228aa'
    observability/125-metrics-token-usage-on-structured-output-failure::structured_output_failure_records_token_usage_and_duration_with_error_type: 'a77d658cd7d3d5f9'
  reason: >-
    `duration_value_not_asserted` describes the fixture, and no behavior of an implementation could make it false. The
    patch withdraws it.
  evidence: observability §11.4 says that the suite does not assert duration values.
  patch:
    - {op: remove, path: /expected/invariants/duration_value_not_asserted}

- cases:
    observability/117-otel-langfuse-atomic-under-stream::otel_one_llm_span_no_per_token_children_under_stream: 'e18a212b0f1f94a0'
  reason: The case asserts the model `gpt-test`, which nothing in it configures. The patch binds the call to that model.
  evidence: Proposal 0127 §6.5 makes the same correction, and names `test-model` as the default.
  patch:
    - {op: add, path: /nodes/ask/calls_llm/model, value: gpt-test}

- cases:
    observability/119-otel-callable-branch-attempt-index-under-node-retry::callable_branch_dispatch_span_carries_attempt_index_one_on_node_retry: '22686dde6b5d802c'
  reason: >-
    The failed attempt is expected to have no span for `fts`, though it dispatches both branches at once. That holds only
    if `vector` fails before `fts` begins, an order that the spec does not fix. The patch leaves that attempt's children
    unasserted.
  evidence: >-
    pipeline-utilities §11.5 does not say whether a cancelled branch has started. Proposal 0127 §6.3 makes the same
    correction, and records the gap as its open question 4.
  patch:
    - {op: remove, path: /expected/span_tree/0/children/0/children}

- cases:
    observability/126-token-budget-input-exceeded::token_budget_input_exceeded_sets_attr_counter_and_utilization: '64043a9359c24db1'
    observability/127-token-budget-total-exceeded::token_budget_total_exceeded_sets_attr_counter_and_utilization: '8c207f623893cabf'
    observability/128-token-budget-under-budget-no-warning::token_budget_under_budget_records_utilization_no_exceeded: '525e34c01473af89'
    observability/131-token-budget-on-structured-output-failure::structured_output_failure_evaluates_token_budget_on_failure_event: '149c87f0ed47a628'
  reason: >-
    `metrics` lists the token-budget measurements alone, though the call also records its token usage and its duration.
    Fixtures 143, 145 and 147 rely on the list being complete. The patch adds the three that are missing.
  evidence: >-
    observability §11.2 requires the three measurements. Proposal 0127 §4.6 makes the list complete, and its §6.3 adds
    them to these cases.
  patch:
    - {op: add, path: /expected/metrics/-, value: {instrument: openarmature.gen_ai.client.token.usage}}
    - {op: add, path: /expected/metrics/-, value: {instrument: openarmature.gen_ai.client.token.usage}}
    - {op: add, path: /expected/metrics/-, value: {instrument: openarmature.gen_ai.client.operation.duration}}

- cases:
    observability/089-embedding-metrics-token-and-duration::embedding_records_input_token_and_duration: '8da5ea2a9ae1d3bb'
    observability/143-embedding-metrics-no-usage-no-token-observation::embedding_no_usage_records_duration_but_no_token_observation: '19f78b7af2890fe6'
    observability/154-embedding-metrics-on-failure::errored_embedding_records_duration_with_error_type: '46faecf8100c964e'
  reason: >-
    The case asserts the request model `test-embed-model`, which nothing in it configures. Fixtures 075 and 082 configure
    none either, and assert `text-embedding-test`. The patch binds the call to the model that the case asserts.
  evidence: >-
    observability §11.3 and §5.5.8 take `gen_ai.request.model` from the bound model, not from the reply. Fixtures 075 and
    154 both get a 503 that names no model, so no rule that reads the mock passes both.
  patch:
    - {op: add, path: /nodes/embed_node/calls_embed/model, value: test-embed-model}
