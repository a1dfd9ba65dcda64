- cases:
    observability/029-caller-metadata-fan-out-per-instance::fan_out_instances_augment_metadata_independently: 'a684a0846180dcf0'
  reason: >-
    The fan-out reads `products`, which the state does not declare. It names no `item_field`, `collect_field` or
    `target_field`, and its subgraph has no state. The patch declares them, and types `results` as the scores that it
    receives.
  evidence: >-
    pipeline-utilities §9 (Configuration) requires the three fields, and a declared list for `items_field`. Proposal 0127 §6.3 declares
    `products`.
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<dict>, default: []}}
    - {op: replace, path: /state/fields/results/type, value: list<string>}
    - {op: add, path: /nodes/fan_out_node/fan_out/item_field, value: product}
    - {op: add, path: /nodes/fan_out_node/fan_out/collect_field, value: score}
    - {op: add, path: /nodes/fan_out_node/fan_out/target_field, value: results}
    - op: add
      path: /inner_subgraphs/evaluate_product/state
      value: {fields: {product: {type: dict, default: {}}, score: {type: string, default: ""}}}

- cases:
    observability/033-langfuse-detached-trace-mode::detached_fan_out_one_trace_per_instance: 'f54b6a2cca41421d'
  reason: >-
    `langfuse_traces` lists the parent trace alone, though the case makes four traces and the fixture's first case lists
    all of its own. The patch lists the three instance traces by the ids that the parent already names.
  evidence: Proposal 0127 §1.2 makes the list complete, and its §6.3 corrects this case in the same way.
  patch:
    - {op: add, path: /expected/langfuse_traces/-, value: {id: <trace_id_instance_0>}}
    - {op: add, path: /expected/langfuse_traces/-, value: {id: <trace_id_instance_1>}}
    - {op: add, path: /expected/langfuse_traces/-, value: {id: <trace_id_instance_2>}}

- cases:
    observability/034-caller-metadata-open-span-update-serial::serial_node_augmentation_updates_open_context_spans: 'bdaa3e170f7e4c40'
  reason: >-
    The node lists `calls_llm` before `augment_metadata`, so the generation has ended before `requestId` is added. The
    case expects the generation to carry it, and its comments describe the opposite order. The patch swaps the two.
  evidence: >-
    conformance-adapter §8.3 runs a node's directives in document order (proposal 0087), and observability §3.4 does not
    update a closed span.
  patch:
    - {op: move, from: /nodes/ask/calls_llm, path: /nodes/ask/calls_llm}

- cases:
    observability/039-nested-lineage-augmentation::inner_fan_out_augmenter_propagates_to_outer_dispatch_span: '66ea215fd23e19c7'
  reason: >-
    Both fan-outs read fields that their states do not declare, and neither names an `item_field`, `collect_field` or
    `target_field`. The inner one reads `inner_seed` as a state field, though it is a member of the outer item. The
    patch declares the fields, and makes each outer item the seed list itself.
  evidence: &fan-out-fields >-
    pipeline-utilities §9 (Configuration) requires the three fields and a declared list for `items_field`, and assigns the whole item
    to `item_field`. Proposal 0127 §6.3 declares `products`.
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<list<dict>>, default: []}}
    - {op: replace, path: /state/fields/results/type, value: list<string>}
    - {op: replace, path: /initial_state/products, value: [[{value: a-only}], [{value: b-only}]]}
    - {op: add, path: /nodes/outer_fan_out/fan_out/item_field, value: inner_seed}
    - {op: add, path: /nodes/outer_fan_out/fan_out/collect_field, value: score}
    - {op: add, path: /nodes/outer_fan_out/fan_out/target_field, value: results}
    - {op: add, path: /inner_subgraphs/per_product/state/fields/inner_seed, value: {type: list<dict>, default: []}}
    - op: add
      path: /inner_subgraphs/per_product/state/fields/picks
      value: {type: list<string>, reducer: append, default: []}
    - {op: add, path: /inner_subgraphs/per_product/nodes/inner_fan_out/fan_out/item_field, value: seed}
    - {op: add, path: /inner_subgraphs/per_product/nodes/inner_fan_out/fan_out/collect_field, value: picked}
    - {op: add, path: /inner_subgraphs/per_product/nodes/inner_fan_out/fan_out/target_field, value: picks}
    - {op: add, path: /inner_subgraphs/per_category/state/fields/seed, value: {type: dict, default: {}}}

- cases:
    observability/039-nested-lineage-augmentation::parallel_branch_augmenter_propagates_to_outer_fan_out_instance: 'f6e0f05495a09fb2'
  reason: >-
    The fan-out reads `products`, which the state does not declare, and names no `item_field`, `collect_field` or
    `target_field`. The patch declares them, and types `results` as the outcomes that it receives.
  evidence: *fan-out-fields
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<dict>, default: []}}
    - {op: replace, path: /state/fields/results/type, value: list<string>}
    - {op: add, path: /nodes/outer_fan_out/fan_out/item_field, value: product}
    - {op: add, path: /nodes/outer_fan_out/fan_out/collect_field, value: outcome}
    - {op: add, path: /nodes/outer_fan_out/fan_out/target_field, value: results}
    - {op: add, path: /inner_subgraphs/per_product/state/fields/product, value: {type: dict, default: {}}}

- cases:
    observability/039-nested-lineage-augmentation::fan_out_in_serial_subgraph_augmenter_propagates_to_wrapper_span: 'a3f91888a2acdd0d'
  reason: >-
    Neither the graph nor the subgraph declares `products`, and nothing projects it in. The fan-out names no
    `item_field`, `collect_field` or `target_field`, and the list of picks is mapped out to a `dict`. The case also
    asserts which of two concurrent instances writes last. The patch mends the fields, and runs one instance at a time.
  evidence: >-
    pipeline-utilities §9 (Configuration) requires the three fields. Proposal 0127 §6.3 declares and projects `products` and retypes
    `result`, and its §6.5 sets `concurrency: 1`.
  patch:
    - {op: add, path: /state/fields/products, value: {type: list<dict>, default: []}}
    - {op: replace, path: /state/fields/result, value: {type: list<string>, default: []}}
    - {op: add, path: /nodes/wrap/subgraph_call/inputs, value: {products: products}}
    - {op: add, path: /subgraphs/wrapped_fan_out/state/fields/products, value: {type: list<dict>, default: []}}
    - {op: replace, path: /subgraphs/wrapped_fan_out/state/fields/picks/type, value: list<string>}
    - {op: add, path: /subgraphs/wrapped_fan_out/nodes/pick/fan_out/item_field, value: product}
    - {op: add, path: /subgraphs/wrapped_fan_out/nodes/pick/fan_out/collect_field, value: picked}
    - {op: add, path: /subgraphs/wrapped_fan_out/nodes/pick/fan_out/target_field, value: picks}
    - {op: add, path: /subgraphs/wrapped_fan_out/nodes/pick/fan_out/concurrency, value: 1}
    - {op: add, path: /inner_subgraphs/per_product/state/fields/product, value: {type: dict, default: {}}}

- cases:
    observability/117-otel-langfuse-atomic-under-stream::langfuse_one_generation_no_per_token_observations_under_stream: '3200551a9e9dad12'
  reason: >-
    The case asserts the model `gpt-test`, which nothing in it configures. The patch binds the call to that model.
  evidence: Proposal 0127 §6.5 makes the same correction, and its §5 states that the default model is `test-model`.
  patch:
    - {op: add, path: /nodes/ask/calls_llm/model, value: gpt-test}
