subgraphs:
  tagger:
    state: {fields: {sku: {type: string, default: x}}}
    entry: tag
    nodes:
      tag: {augment_metadata_from_field: {sku: sku}}
    edges:
      - {from: tag, to: END}
  idler:
    state: {fields: {}}
    entry: idle
    nodes:
      idle: {sleep_ms: 20}
    edges:
      - {from: idle, to: END}
  shelf:
    state:
      fields:
        skus: {type: list<string>, default: []}
        seen: {type: list<string>, reducer: append, default: []}
    entry: inner
    nodes:
      inner:
        fan_out: {subgraph: tagger, items_field: skus, item_field: sku, collect_field: sku, target_field: seen}
    edges:
      - {from: inner, to: END}

state:
  fields:
    shelves: {type: list<list<string>>, default: [[a], [b]]}
    seen: {type: list, reducer: append, default: []}
entry: outer
edges:
  - {from: outer, to: END}

cases:
  - name: through_a_subgraph_to_the_invocation
    nodes:
      outer: {subgraph: tagger}
    expected:
      span_tree:
        - attributes: &x {openarmature.user.sku: x}
          children:
            - {name: outer, attributes: *x, children: [{name: tag, attributes: *x}]}
      langfuse_trace:
        metadata: {sku: x}
        observations:
          - {name: outer, metadata: {sku: x}, children: [{name: tag, metadata: {sku: x}}]}

  - name: not_to_another_branch
    nodes:
      outer:
        parallel_branches: {branches: {quiet: {subgraph: idler}, loud: {subgraph: tagger}}}
    expected:
      span_tree:
        - attributes_absent: &sku [openarmature.user.sku]
          children:
            - attributes_absent: *sku
              children:
                - {name: quiet, attributes_absent: *sku, children: [{attributes_absent: *sku}]}
                - {name: loud, attributes: *x, children: [{attributes: *x}]}

  - name: not_above_a_single_branch
    nodes:
      outer:
        parallel_branches: {branches: {loud: {subgraph: tagger}}}
    expected:
      span_tree:
        - attributes_absent: *sku
          children:
            - {attributes_absent: *sku, children: [{name: loud, attributes: *x}]}
      langfuse_trace:
        metadata_absent: [sku]
        observations:
          - {metadata_absent: [sku], children: [{name: loud, metadata: {sku: x}}]}

  - name: to_each_instance_around_it_and_no_fan_out
    nodes:
      outer:
        fan_out: {subgraph: shelf, items_field: shelves, item_field: skus, collect_field: seen, target_field: seen}
    expected:
      span_tree:
        - attributes_absent: *sku
          children:
            - attributes_absent: *sku
              children:
                - attributes: {openarmature.node.fan_out_index: 0, openarmature.user.sku: a}
                  children:
                    - attributes_absent: *sku
                      children: [{attributes: &a {openarmature.user.sku: a}, children: [{attributes: *a}]}]
                - attributes: {openarmature.node.fan_out_index: 1, openarmature.user.sku: b}
                  children:
                    - attributes_absent: *sku
                      children: [{attributes: &b {openarmature.user.sku: b}, children: [{attributes: *b}]}]
