spec_versions: {since: "0.120.0"}

harness: {mode: sessioned, signal_coordinator: in_memory}
state: {fields: {signed: {type: bool, default: false}}}
entry: wait
nodes:
  wait: {suspend_with_descriptor: {signal_id: signature}}
edges:
  - {from: wait, to: END}
session_store: in_memory
checkpointer: in_memory

transmissions:
  - name: send
    dispatch_intent: new_session
    payload: {session_id: ann}
    expected:
      dispatch_path: "3.1"
      invocation_id: <invocation_id_paused>
      invoke_args_absent_keys: [resume_invocation, signal_payload]
  - dispatch_intent: signal_resume
    payload: {invocation_id: <from send suspended outcome>}
    signal_payload: {signed: true}
    expected:
      invocation_id: <invocation_id_paused>
      invoke_args: {resume_invocation: <invocation_id_paused>, signal_payload: {signed: true}}
