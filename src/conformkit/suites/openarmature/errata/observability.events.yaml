- cases:
    observability/044-get-invocation-metadata-fan-out-scoping::fan_out_per_instance_read_isolation_and_outermost_serial_view: '7dac24f882372688'
  reason: >-
    The fan-out reads `products`, which the state does not declare. It names no `item_field`, `collect_field` or
    `target_field`, and its subgraph has no state. The patch declares them, so that each instance's read is collected as
    the fixture's comment describes.
  evidence: &fan-out-fields >-
    pipeline-utilities §9 (Configuration) requires the three fields, and a declared list for `items_field`. Proposal 0127
    §6.3 declares `products`.
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<dict>, default: []}}
    - {op: add, path: /nodes/fan_out_node/fan_out/item_field, value: product}
    - {op: add, path: /nodes/fan_out_node/fan_out/collect_field, value: per_instance_metadata}
    - {op: add, path: /nodes/fan_out_node/fan_out/target_field, value: per_instance_metadata}
    - op: add
      path: /inner_subgraphs/per_item/state
      value: {fields: {product: {type: dict, default: {}}, per_instance_metadata: {type: dict, default: {}}}}
    - {op: add, path: /expected/final_state/products, value: [{id: A}, {id: B}]}

- cases:
    observability/054-llm-completion-event-fan-out-index-population::llm_completion_event_fan_out_index_populated_per_instance: 'e6ee6a2f094a4a41'
  reason: >-
    The fan-out reads `products`, which the state does not declare. It names no `item_field`, `collect_field` or
    `target_field`, and its subgraph has no state. The patch declares them, and types `results` as the scores that it
    receives.
  evidence: *fan-out-fields
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<dict>, default: []}}
    - {op: replace, path: /state/fields/results/type, value: list<string>}
    - {op: add, path: /nodes/fan_out_node/fan_out/item_field, value: product}
    - {op: add, path: /nodes/fan_out_node/fan_out/collect_field, value: score}
    - {op: add, path: /nodes/fan_out_node/fan_out/target_field, value: results}
    - op: add
      path: /inner_subgraphs/per_product/state
      value: {fields: {product: {type: dict, default: {}}, score: {type: string, default: ""}}}

- cases:
    observability/048-queryable-observer-async-safety::concurrent_read_returns_consistent_non_torn_view: '8b4fa6307f83e436'
  reason: Neither branch's subgraph declares a state. The patch gives each an empty one.
  evidence: &subgraph-state >-
    conformance-adapter §5.4 declares a subgraph with its `state`, and graph-engine §2 gives each subgraph a schema of
    its own.
  patch:
    - {op: add, path: /inner_subgraphs/branch_a/state, value: {fields: {}}}
    - {op: add, path: /inner_subgraphs/branch_b/state, value: {fields: {}}}

- cases:
    observability/055-llm-completion-event-branch-name-population::llm_completion_event_branch_name_populated_per_branch: '00444245806d11ca'
  reason: Each branch's subgraph stores its answer in `score`, and neither declares a state. The patch declares the field.
  evidence: *subgraph-state
  patch:
    - {op: add, path: /inner_subgraphs/fast/state, value: {fields: {score: {type: string, default: ""}}}}
    - {op: add, path: /inner_subgraphs/slow/state, value: {fields: {score: {type: string, default: ""}}}}

- cases:
    observability/051-llm-completion-event-type-discrimination::type_discriminating_observer_receives_typed_event_only: '50eaa8590c071eec'
  reason: >-
    `sentinel_node_event_emission_is_impl_defined` says that the case does not constrain something, so no behavior could
    make it false. The patch withdraws it.
  evidence: The fixture's own comment calls it "impl-agnostic on the sentinel emission".
  patch:
    - {op: remove, path: /expected/observers/all_events/sentinel_node_event_emission_is_impl_defined}

- cases:
    observability/050-llm-completion-event-dispatch::llm_completion_event_dispatched_with_populated_fields: '7318c25878143e74'
    observability/111-llm-token-event-dispatch-on-stream::token_events_dispatched_in_chunk_order_concatenate_to_content: '7137f401d1da5f63'
    observability/112-llm-token-event-absent-without-stream::no_token_events_when_stream_unset: '225f3a061a5de1f9'
    observability/113-streamed-tool-call-reassembles-no-token-events::tool_call_deltas_reassemble_only_content_token_events: '53e4968c09dd71c8'
    observability/114-llm-token-event-then-failure-mid-stream::partial_token_events_then_failed_event_no_token_failed_event: '01575bdf2678d20d'
    observability/116-llm-token-event-call-level-retry-one-call-id::call_level_retry_token_events_share_one_call_id_and_attempt_index: 'c287bde4bf9f2bc2'
    observability/118-llm-token-event-reasoning-delta-kind::reasoning_content_field_yields_reasoning_kind_then_content: '681859f3b82e667d'
    observability/118-llm-token-event-reasoning-delta-kind::reasoning_field_yields_reasoning_kind_then_content: 'fc11341f915c77c1'
  reason: >-
    The case expects the request's model to be `gpt-test`, which it never configures. Other fixtures of the directory
    expect `test-model` of a call that names none. The patch names the model on the call.
  evidence: Proposal 0127 §5 makes `test-model` the default, and its §6.5 corrects these cases in the same way.
  patch:
    - {op: add, path: /nodes/ask/calls_llm/model, value: gpt-test}
