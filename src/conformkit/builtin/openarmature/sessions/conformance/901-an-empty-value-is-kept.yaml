state:
  fields:
    approved: {type: bool, default: true}
    budget: {type: int, default: 100}
    remark: {type: string, default: pending}
    owner: {type: any, default: ann}
    tags: {type: list<string>, default: [new]}
    first: {type: bool, default: true}
entry: route
nodes:
  route: {update: {}}
  clear: {update: &empty {approved: false, budget: 0, remark: "", owner: null, tags: [], first: false}}
edges:
  - from: route
    condition: {if_field: first, equals: true, then: clear, else: END}
  - {from: clear, to: END}

session_store: in_memory
invocations:
  - session_id: ann
    expected:
      saved_session_assertions: {state: *empty}
  - session_id: ann
    expected:
      execution_order: [route]
      final_state: *empty
