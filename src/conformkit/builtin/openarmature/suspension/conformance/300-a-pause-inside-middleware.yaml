spec_versions: {since: "0.120.0"}

state: {fields: {drafted: {type: bool, default: false}}}
entry: draft
nodes:
  draft: {update: {drafted: true}}
  review:
    wrap_with_middleware: [{name: audit, pre_log: entered, post_log: left}]
    suspend_with_descriptor: {signal_id: review}
edges:
  - {from: draft, to: review}
  - {from: review, to: END}
session_store: in_memory
session_id: ann

cases:
  - name: the_second_half_does_not_run
    expected:
      outcome: suspended
      middleware_log_captured: [entered]

  - name: the_session_is_saved
    requires_capability: {session_save_at_suspend: true}
    expected:
      saved_session_assertions: {state: {drafted: true}}
