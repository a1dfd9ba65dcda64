state: {fields: {}}
entry: ask
edges:
  - {from: ask, to: END}
middleware:
  per_node:
    ask: [{type: timing, node_name: ask}]

cases:
  - name: an_error_without_a_category
    nodes:
      ask: {raises: {message: no such key, exception_kind: KeyError}}
    expected_error: {category: node_exception}
    expected:
      timing_records: [{outcome: exception, exception_category: null}]

  - name: the_category_of_a_cause_is_not_its_own
    nodes:
      ask: {raises: {message: gave up, exception_kind: ValueError, cause: {category: provider_unavailable}}}
    expected:
      outcome: errored
      timing_records: [{outcome: exception, exception_category: null}]
