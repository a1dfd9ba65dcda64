harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}
session_store: in_memory

cases:
  - name: an_unknown_role
    chat_turns:
      - session_id: ann
        user_message: {role: moderator, content: Hello.}
        expected: &malformed {error_category: chat_message_shape_invalid, store_untouched: true}

  - name: an_unknown_kind_of_block
    chat_turns:
      - session_id: ann
        user_message: {role: user, content: [{type: video, text: Hello.}]}
        expected: *malformed

  - name: no_blocks
    chat_turns:
      - session_id: ann
        user_message: {role: user, content: []}
        expected: *malformed

  - name: an_empty_tool_call_id
    chat_turns:
      - session_id: ann
        user_message: {role: tool, tool_call_id: "", content: Sunny.}
        expected: *malformed

  - name: tool_calls_from_a_user
    chat_turns:
      - session_id: ann
        user_message: {role: user, content: Hello., tool_calls: [&call {id: call_1, name: weather, arguments: {}}]}
        expected: *malformed

  - name: an_empty_session_id
    chat_turns:
      - session_id: ""
        user_message: {role: user, content: Hello.}
        expected: {outcome: errored, store_untouched: true}

  - name: not_an_assistants_bare_tool_calls
    chat_turns:
      - session_id: ann
        user_message: {role: assistant, content: "", tool_calls: [*call]}
        expected: {outcome: completed}
