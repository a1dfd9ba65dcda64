harness: {mode: sessioned}
state:
  fields:
    large: {type: bool, default: false}
    approved: {type: bool, default: false}
entry: triage
nodes:
  triage: {update: {}}
  ask_director: {suspend_with_descriptor: {signal_id: director}}
  ask_manager: {suspend_with_descriptor: {signal_id: manager}}
edges:
  - from: triage
    condition: {if_field: large, equals: true, then: ask_director, else: ask_manager}
  - {from: ask_director, to: END}
  - {from: ask_manager, to: END}
session_store: in_memory

transmissions:
  - payload: {session_id: ann, large: true}
  - payload: {session_id: bob, large: false}
  - payload: {signal_id: director}
    signal_payload: {approved: true}
    expected:
      final_state: {large: true, approved: true}
