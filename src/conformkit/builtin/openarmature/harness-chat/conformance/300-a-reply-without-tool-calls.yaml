spec_versions: {since: "0.120.0"}

harness: {mode: sessioned}
state:
  fields:
    messages: {type: list<ChatMessage>, reducer: append, default: []}
entry: answer
nodes:
  answer:
    update:
      messages:
        - {role: assistant, content: [{type: text, text: Good mor}, {type: text, text: ning.}], tool_calls: []}
edges:
  - {from: answer, to: END}
session_store: in_memory

chat_turns:
  - session_id: ann
    user_message: {role: user, content: Hello}
    expected:
      replies: [{role: assistant, content_includes: [morning], absent_keys: [tool_calls]}]
