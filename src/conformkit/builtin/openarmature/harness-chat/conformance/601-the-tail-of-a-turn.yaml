harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: answer
session_store: in_memory
seeded_session:
  state:
    messages: [{role: user, content: Hello.}, {role: assistant, content: Welcome.}]

cases:
  - name: none_is_no_error
    nodes:
      answer: {update: {}}
    edges:
      - {from: answer, to: END}
    chat_turns:
      - session_id: ann
        user_message: {role: user, content: Just so you know.}
        expected: {outcome: completed, replies: []}

  - name: pending_messages_leave_out_the_history
    nodes:
      answer: {update: {messages: [{role: assistant, content: Welcome.}]}}
      explain: {update: {messages: [{role: system, content: An approval is needed.}]}}
      gate: {suspend_with_descriptor: {signal_id: approval}}
    edges:
      - {from: answer, to: explain}
      - {from: explain, to: gate}
      - {from: gate, to: END}
    chat_turns:
      - session_id: ann
        user_message: {role: user, content: Send it.}
        expected: &waiting
          outcome: suspended
          pending_messages: [{role: assistant, content: Welcome.}, {role: system, content: An approval is needed.}]
      - session_id: ann
        user_message: {role: user, content: And another.}
        expected: *waiting
