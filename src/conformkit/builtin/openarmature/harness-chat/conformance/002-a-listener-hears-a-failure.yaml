harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
  answer: {raises: {category: provider_unavailable, message: overloaded}}
edges:
  - {from: gate, to: answer}
  - {from: answer, to: END}
session_store: in_memory

chat_turns:
  - session_id: ann
    user_message: {role: user, content: Send it.}
    subscribe_listener: screen
    expected: {outcome: suspended, pending_messages: []}

signal_arrivals:
  - signal_id: approval
    expected_listener_callback: {listener: screen, outcome: errored, error_bucket: retryable_transient}
