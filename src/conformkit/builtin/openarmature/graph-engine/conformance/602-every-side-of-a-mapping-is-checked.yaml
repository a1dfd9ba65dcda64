subgraph:
  name: review
  state:
    fields:
      shared: {type: string, default: ""}
      inner: {type: string, default: ""}
  entry: read
  nodes:
    read: {update: {}}
  edges:
    - {from: read, to: END}

state:
  fields:
    shared: {type: string, default: ""}
    outer: {type: string, default: ""}
entry: check
edges:
  - {from: check, to: END}

cases:
  - name: an_input_that_the_subgraph_lacks
    nodes:
      check: {subgraph: review, inputs: {outer: outer}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_output_that_the_subgraph_lacks
    nodes:
      check: {subgraph: review, outputs: {outer: outer}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_output_that_the_parent_lacks
    nodes:
      check: {subgraph: review, outputs: {inner: inner}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_in_set_that_the_subgraph_lacks
    nodes:
      check: {subgraph: review, projects_in: [outer]}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_in_set_that_the_parent_lacks
    nodes:
      check: {subgraph: review, projects_in: [inner]}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_out_set_that_the_subgraph_lacks
    nodes:
      check: {subgraph: review, projects_out: [outer]}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_out_set_that_the_parent_lacks
    nodes:
      check: {subgraph: review, projects_out: [inner]}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_in_set_beside_outputs
    nodes:
      check: {subgraph: review, projects_in: [shared], outputs: {outer: inner}}
    expected_compile_error: conflicting_projection_forms

  - name: an_out_set_beside_inputs
    nodes:
      check: {subgraph: review, projects_out: [shared], inputs: {inner: outer}}
    expected_compile_error: conflicting_projection_forms
