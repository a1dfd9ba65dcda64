state:
  fields:
    approved: {type: bool, default: false}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
edges:
  - {from: gate, to: END}

checkpointer: in_memory
session_store: {type: in_memory, behavior: {save_raises: session_save_failed}}

invocations:
  - session_id: ann
    expected:
      error: {category: suspension_persistence_failed}
  - resume_invocation: <from previous errored outcome>
    signal_payload: {approved: true}
    expected:
      error: {category: suspension_record_invalid}
