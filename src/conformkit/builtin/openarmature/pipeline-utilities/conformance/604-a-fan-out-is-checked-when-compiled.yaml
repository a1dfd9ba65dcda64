subgraph:
  name: price
  state:
    fields:
      units: {type: int, default: 0}
      cost: {type: int, default: 0}
  entry: multiply
  nodes:
    multiply: {update_from_field: {cost: units, multiplier: 5}}
  edges:
    - {from: multiply, to: END}

state:
  fields:
    orders: {type: list<int>, default: [1]}
    costs: {type: list<int>, reducer: append, default: []}
    customer: {type: string, default: ann}
entry: price_all
edges:
  - {from: price_all, to: END}

cases:
  - name: a_sound_one_compiles
    nodes:
      price_all:
        fan_out: &sound {subgraph: price, items_field: orders, item_field: units, collect_field: cost, target_field: costs}
    expected:
      final_state: {orders: [1], costs: [5], customer: ann}

  - name: an_unknown_items_field
    nodes:
      price_all: {fan_out: {<<: *sound, items_field: units}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_item_field
    nodes:
      price_all: {fan_out: {<<: *sound, item_field: orders}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_collect_field
    nodes:
      price_all: {fan_out: {<<: *sound, collect_field: costs}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_target_field
    nodes:
      price_all: {fan_out: {<<: *sound, target_field: cost}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_count_field
    nodes:
      price_all: {fan_out: {<<: *sound, count_field: units}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_errors_field
    nodes:
      price_all: {fan_out: {<<: *sound, error_policy: collect, errors_field: failures}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_input_from_an_unknown_field
    nodes:
      price_all: {fan_out: {<<: *sound, inputs: {cost: cost}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_input_to_an_unknown_field
    nodes:
      price_all: {fan_out: {<<: *sound, inputs: {customer: customer}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_extra_output_from_an_unknown_field
    nodes:
      price_all: {fan_out: {<<: *sound, extra_outputs: {customer: customer}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_extra_output_to_an_unknown_field
    nodes:
      price_all: {fan_out: {<<: *sound, extra_outputs: {units: units}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: a_count_field_that_is_no_integer
    nodes:
      price_all: {fan_out: {<<: *sound, count_field: customer}}
    expected_compile_error: mapping_references_undeclared_field

  - name: items_that_are_no_list
    nodes:
      price_all: {fan_out: {<<: *sound, items_field: customer}}
    expected_compile_error: fan_out_field_not_list

  - name: both_items_and_a_count
    nodes:
      price_all: {fan_out: {<<: *sound, count: 1}}
    expected_compile_error: fan_out_count_mode_ambiguous

  - name: neither_items_nor_a_count
    nodes:
      price_all: {fan_out: {subgraph: price, collect_field: cost, target_field: costs}}
    expected_compile_error: fan_out_count_mode_ambiguous

  - name: items_without_an_item_field
    nodes:
      price_all: {fan_out: {subgraph: price, items_field: orders, collect_field: cost, target_field: costs}}
    expected: {outcome: errored}

  - name: a_count_with_an_item_field
    nodes:
      price_all: {fan_out: {subgraph: price, count: 1, item_field: units, collect_field: cost, target_field: costs}}
    expected: {outcome: errored}

  - name: an_unknown_on_empty
    nodes:
      price_all: {fan_out: {<<: *sound, on_empty: unknown}}
    expected: {outcome: errored}
