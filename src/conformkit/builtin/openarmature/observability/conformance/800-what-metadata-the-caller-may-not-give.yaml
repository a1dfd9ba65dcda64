state: {fields: {}}
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}
expected: {invoke_rejects_at_api_boundary: true}

cases:
  - {name: text_beside_a_number, caller_metadata: {tags: [new, 1]}}
  - {name: a_boolean_beside_a_number, caller_metadata: {tags: [1, true]}}
  - {name: a_null, caller_metadata: {tenant: null}}
  - {name: a_null_in_an_array, caller_metadata: {tags: [new, null]}}
  - {name: nested_arrays, caller_metadata: {tags: [[new], [old]]}}
  - {name: an_array_of_mappings, caller_metadata: {tags: [{id: 1}]}}
  - {name: entry_node, caller_metadata: {entry_node: mine}}
  - {name: spec_version, caller_metadata: {spec_version: mine}}
  - {name: detached_child_trace_ids, caller_metadata: {detached_child_trace_ids: mine}}
  - {name: namespace, caller_metadata: {namespace: mine}}
  - {name: attempt_index, caller_metadata: {attempt_index: mine}}
  - {name: fan_out_index, caller_metadata: {fan_out_index: mine}}
  - {name: subgraph_name, caller_metadata: {subgraph_name: mine}}
  - {name: fan_out_item_count, caller_metadata: {fan_out_item_count: mine}}
  - {name: fan_out_concurrency, caller_metadata: {fan_out_concurrency: mine}}
  - {name: fan_out_error_policy, caller_metadata: {fan_out_error_policy: mine}}
  - {name: fan_out_parent_node_name, caller_metadata: {fan_out_parent_node_name: mine}}
  - {name: prompt_group_name, caller_metadata: {prompt_group_name: mine}}
  - {name: request_extras, caller_metadata: {request_extras: mine}}
  - {name: finish_reason, caller_metadata: {finish_reason: mine}}
  - {name: response_model, caller_metadata: {response_model: mine}}
  - {name: response_id, caller_metadata: {response_id: mine}}
  - {name: prompt, caller_metadata: {prompt: mine}}
  - {name: invocation_id, caller_metadata: {invocation_id: mine}}
  - {name: parallel_branches_branch_count, caller_metadata: {parallel_branches_branch_count: mine}}
  - {name: parallel_branches_error_policy, caller_metadata: {parallel_branches_error_policy: mine}}
  - {name: parallel_branches_parent_node_name, caller_metadata: {parallel_branches_parent_node_name: mine}}
