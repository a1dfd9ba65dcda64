state:
  fields:
    answer: {type: string, default: ""}
entry: ask
nodes:
  ask:
    calls_llm:
      messages:
        - role: user
          content: [{type: image, source: {type: inline, base64_data: aGVsbG8gd29ybGQh}, media_type: image/png}]
      stores_response_in: answer
edges:
  - {from: ask, to: END}

typed_observers:
  - {name: log, kind: typed_event_collector}

cases:
  - name: a_completion
    mock_llm:
      - status: 200
        body:
          choices: [{index: 0, message: {role: assistant, content: A greeting.}, finish_reason: stop}]
    expected:
      observers:
        log:
          contains_event:
            event_type: LlmCompletionEvent
            fields: &redacted
              input_messages: [{content: [{source: {type: inline_redacted}}]}]

  - name: a_failure
    mock_llm:
      - status: 503
        body: {error: {message: overloaded}}
    expected_error: {category: provider_unavailable}
    expected:
      observers:
        log:
          contains_event: {event_type: LlmFailedEvent, fields: *redacted}
