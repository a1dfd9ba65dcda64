harness: {mode: sessioned}
state:
  fields:
    approved: {type: bool, default: false}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
edges:
  - {from: gate, to: END}
session_store: in_memory

transmissions:
  - dispatch_intent: existing_session
    expected: {error_category: harness_session_id_unresolved}
  - dispatch_intent: new_session
    expected: {dispatch_path: "3.1", invoke_outcome: suspended}
  - payload: {signal_id: approval}
    signal_payload: {approved: true}
    expected:
      dispatch_path: "3.3"
      invoke_args: {resume_invocation: <from previous suspended outcome>}
      final_state: {approved: true}
  - payload: {signal_id: approval}
    signal_payload: {approved: false}
    expected: {error_category: harness_signal_correlation_failed}
