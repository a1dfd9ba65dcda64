state:
  fields:
    approved: {type: bool, default: true}
    budget: {type: int, default: 100}
    remark: {type: string, default: pending}
    owner: {type: any, default: ann}
    tags: {type: list<string>, default: [new]}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
edges:
  - {from: gate, to: END}

invocations:
  - expected: {outcome: suspended}
  - resume_invocation: <from previous suspended outcome>
    signal_payload: &empty {approved: false, budget: 0, remark: "", owner: null, tags: []}
    expected:
      final_state: *empty
