harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: gate
nodes:
  gate: {suspend_with_descriptor: {signal_id: approval}}
  answer: {update: {messages: [{role: assistant, content: Sent.}]}}
edges:
  - {from: gate, to: answer}
  - {from: answer, to: END}
session_store: in_memory

chat_turns:
  - session_id: ann
    subscribe_listener: anns_window
    user_message: {role: user, content: Send the letter.}
  - session_id: bob
    subscribe_listener: bobs_window
    user_message: {role: user, content: ""}
    expected: {error_category: chat_message_shape_invalid}

signal_arrivals:
  - signal_id: approval
    expected_listener_callback:
      listener: anns_window
      outcome: completed
      replies: [{role: assistant, content: Sent.}]
