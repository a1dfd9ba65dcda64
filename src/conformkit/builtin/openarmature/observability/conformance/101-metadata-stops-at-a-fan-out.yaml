subgraphs:
  score:
    state: {fields: {sku: {type: string, default: ""}}}
    entry: tag
    nodes:
      tag: {augment_metadata_from_field: {sku: sku}}
    edges:
      - {from: tag, to: END}

state:
  fields:
    skus: {type: list<string>, default: [a, b]}
    scored: {type: list<string>, reducer: append, default: []}
entry: each
nodes:
  each:
    fan_out: {subgraph: score, items_field: skus, item_field: sku, collect_field: sku, target_field: scored}
edges:
  - {from: each, to: END}

expected:
  span_tree:
    - name: openarmature.invocation
      attributes_absent: [openarmature.user.sku]
      children:
        - name: each
          attributes_absent: [openarmature.user.sku]
          children:
            - attributes: {openarmature.node.fan_out_index: 0, openarmature.user.sku: a}
              children:
                - {name: tag, attributes: {openarmature.user.sku: a}}
            - attributes: {openarmature.node.fan_out_index: 1, openarmature.user.sku: b}
              children:
                - {name: tag, attributes: {openarmature.user.sku: b}}
