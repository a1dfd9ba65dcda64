state:
  fields:
    urgent: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: []}
entry: triage
nodes:
  triage: {update: {log: [triaged]}}
  ask_manager: {suspend_with_descriptor: {signal_id: manager}}
  ask_director: {suspend_with_descriptor: {signal_id: director}}
  ship: {update: {log: [shipped]}}
edges:
  - from: triage
    condition: {if_field: urgent, equals: true, then: END, else: ask_manager}
  - {from: ask_manager, to: ask_director}
  - {from: ask_director, to: ship}
  - {from: ship, to: END}
session_store: in_memory

cases:
  - name: sessioned
    harness: {mode: sessioned}
    transmissions:
      - payload: {session_id: ann}
        expected: &paused {invoke_outcome: suspended, harness_did_not_block: true}
      - payload: {session_id: bob, urgent: true}
        expected: {invoke_outcome: completed}
      - payload: {signal_id: manager}
        signal_payload: {}
        expected: *paused
      - payload: {signal_id: director}
        signal_payload: {}
        expected:
          final_state: &shipped {urgent: false, log: [triaged, shipped]}
      - payload: {session_id: ann}
        dispatch_intent: existing_session
        expected: {loaded_session_state: *shipped}

  - name: stateless
    harness: {mode: stateless}
    transmissions:
      - payload: {session_id: ann}
        expected: *paused
      - payload: {invocation_id: <from previous suspended outcome>}
        signal_payload: {}
        expected: {invoke_outcome: suspended, store_untouched: true}
