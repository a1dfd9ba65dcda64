harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: answer
nodes:
  answer: {update: {messages: [{role: assistant, content: Noted.}]}}
edges:
  - {from: answer, to: END}
session_store: in_memory

chat_turns:
  - session_id: ann
    user_message: {role: user, content: One}
  - session_id: ann
    user_message: {role: user, content: ""}
    expected: {error_category: chat_message_shape_invalid, error_bucket: user_correctable}
  - session_id: ann
    user_message: {role: user, content: Two}
    expected:
      replies: [{role: assistant, content: Noted.}]
      final_state:
        messages:
          - {role: user, content: One}
          - {role: assistant, content: Noted.}
          - {role: user, content: Two}
          - {role: assistant, content: Noted.}
