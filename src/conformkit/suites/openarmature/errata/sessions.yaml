- cases:
    sessions/011-session-composition-fan-out::fan_out_instances_see_only_projected_per_instance_input: 'a5fcaaf2767a0d63'
  reason: >-
    The fan-out has no `item_field`, `collect_field` or `target_field`. In their place stands a `mapping` with the token
    `<fan_out_item>`, which nothing defines. The patch says the same in the three fields.
  evidence: >-
    The table of fields in pipeline-utilities §9 requires `item_field` beside `items_field`, gives the other two no
    default, and has no `mapping`.
  patch:
    - {op: remove, path: /nodes/fan_out_node/fan_out/mapping}
    - {op: add, path: /nodes/fan_out_node/fan_out/item_field, value: item}
    - {op: add, path: /nodes/fan_out_node/fan_out/collect_field, value: processed}
    - {op: add, path: /nodes/fan_out_node/fan_out/target_field, value: outputs}
