state: {fields: {}}
entry: work
edges:
  - {from: work, to: END}
typed_observers:
  - {name: starts, kind: typed_event_collector, phases: [started]}
  - {name: ends, kind: typed_event_collector, phases: [completed]}

cases:
  - name: a_completion
    nodes:
      work: &ask {calls_llm: {messages: [{role: user, content: Hi}]}}
    mock_llm:
      - {status: 200, body: {choices: [{message: {role: assistant, content: Hello}, finish_reason: stop}]}}
    expected:
      observers:
        starts: &a_completion {contains_event: {event_type: LlmCompletionEvent}}
        ends: *a_completion

  - name: a_failed_completion
    nodes:
      work: *ask
    mock_llm:
      - {status: 503, body: {error: {message: overloaded}}}
    expected_error: {category: provider_unavailable}
    expected:
      observers:
        starts: &a_failed_completion {contains_event: {event_type: LlmFailedEvent}}
        ends: *a_failed_completion

  - name: an_embedding
    nodes:
      work: {calls_embed: {input: [Oslo]}}
    mock_embedding:
      - {status: 200, body: {model: embed-2, data: [{index: 0, embedding: [0.5]}]}}
    expected:
      observers:
        starts: &an_embedding {contains_event: {event_type: EmbeddingEvent}}
        ends: *an_embedding

  - name: a_ranking
    nodes:
      work: {calls_rerank: {query: Oslo, documents: [Bergen]}}
    mock_rerank:
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5}]}}
    expected:
      observers:
        starts: &a_ranking {contains_event: {event_type: RerankEvent}}
        ends: *a_ranking

  - name: a_tool
    nodes:
      work: {calls_tool: {tool_name: locate, mock_tool: {returns: north}}}
    expected:
      observers:
        starts: &a_tool {contains_event: {event_type: ToolCallEvent}}
        ends: *a_tool
