state: {fields: {}}
entry: work
edges:
  - {from: work, to: END}
typed_observers:
  - {name: calls, kind: typed_event_collector}

cases:
  - name: an_embedding
    nodes:
      work:
        calls_embed: {input: [Oslo], config: {dimensions: 1, extras: {user: ada}}}
        middleware: &retry
          - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
    mock_embedding:
      - &down {status: 503, body: {error: {message: overloaded}}}
      - {status: 200, body: {model: embed-2, data: [{index: 0, embedding: [0.5]}]}}
    expected:
      observers:
        calls:
          contains_event:
            event_type: EmbeddingFailedEvent
            fields: {attempt_index: 0, request_params: {dimensions: 1}, request_extras: {user: ada}}

  - name: a_ranking
    nodes:
      work:
        calls_rerank: {query: Oslo, documents: [Bergen], top_k: 1}
        middleware: *retry
    mock_rerank:
      - *down
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5}]}}
    expected:
      observers:
        calls:
          contains_event: {event_type: RerankEvent, fields: {attempt_index: 1, top_k: 1}}

  - name: a_tool
    nodes:
      work:
        calls_llm: {messages: [{role: user, content: Which city?}]}
        calls_tool: {tool_name: locate, mock_tool: {returns: north}}
        middleware: *retry
    mock_llm:
      - *down
      - {status: 200, body: {choices: [{message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}
    expected:
      observers:
        calls:
          contains_event: {event_type: ToolCallEvent, fields: {attempt_index: 1}}
