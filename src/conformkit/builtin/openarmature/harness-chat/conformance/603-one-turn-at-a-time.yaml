harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: answer
nodes:
  answer: {sleep_ms: 50, update: {messages: [{role: assistant, content: Noted.}]}}
edges:
  - {from: answer, to: END}
session_store: in_memory

chat_turns:
  - session_id: ann
    user_message: {role: user, content: One}
    overlapping_message: {role: user, content: Two}
    expected:
      final_state:
        messages:
          - {role: user, content: One}
          - {role: assistant, content: Noted.}
          - {role: user, content: Two}
          - {role: assistant, content: Noted.}
