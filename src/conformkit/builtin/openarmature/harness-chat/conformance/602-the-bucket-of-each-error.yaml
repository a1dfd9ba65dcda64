harness: {mode: sessioned}
state:
  fields:
    messages: {type: "list[ChatMessage]", reducer: append, default: []}
entry: answer
edges:
  - {from: answer, to: END}

cases:
  - name: a_failed_save
    nodes:
      answer: {update: {}}
    session_store: {type: in_memory, behavior: {save_raises: session_save_failed}}
    chat_turns:
      - session_id: ann
        user_message: &hello {role: user, content: Hello.}
        expected: {error_bucket: session_terminating}

  - name: a_rate_limit
    nodes:
      answer: {raises: {category: provider_rate_limit, message: slow down}}
    session_store: in_memory
    chat_turns:
      - session_id: ann
        user_message: *hello
        expected: {error_bucket: retryable_transient}

  - name: an_invalid_response
    nodes:
      answer: {raises: {category: provider_invalid_response, message: the schema asks for a date}}
    session_store: in_memory
    chat_turns:
      - session_id: ann
        user_message: *hello
        expected:
          error_bucket: user_correctable
          reply: {role: system, content_includes: [the schema asks for a date]}
