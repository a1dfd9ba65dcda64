state:
  fields:
    doomed: {type: bool, default: false}
    visits: {type: list<string>, reducer: append, default: []}
entry: visit
nodes:
  visit: {update: {visits: [seen]}}
  fail: {raises: out of order}
edges:
  - from: visit
    condition: {if_field: doomed, equals: true, then: fail, else: END}
  - {from: fail, to: END}
session_store: in_memory

invocations:
  - session_id: ann
  - expected: &anonymous
      final_state: {doomed: false, visits: [seen]}
      store_untouched: true
      span_tree:
        - {name: openarmature.invocation, attributes_absent: [openarmature.session_id]}
  - session_id: bob
    initial_state: {doomed: true}
    expected: {outcome: errored}
  - expected: *anonymous
