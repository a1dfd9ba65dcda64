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
session_id: ann

expected:
  failed_save_fails_the_suspension: true
