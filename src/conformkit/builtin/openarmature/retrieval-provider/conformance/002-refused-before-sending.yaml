state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}
typed_observers:
  - {name: collector, kind: typed_event_collector}
expected_error: {category: provider_invalid_request, raised_from: call}

cases:
  - name: no_input
    nodes:
      call: {calls_embed: {input: [], stores_response_in: response}}
    expected: &nothing_embedded
      observers:
        collector:
          contains_event: {event_type: EmbeddingFailedEvent, fields: {error_category: provider_invalid_request}}
      invariants: {no_embed_request_issued: true}

  - name: zero_dimensions
    nodes:
      call: {calls_embed: {input: [a], config: {dimensions: 0}, stores_response_in: response}}
    expected: *nothing_embedded

  - name: an_input_type_that_jina_lacks
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: [a], config: {input_type: clustering}, stores_response_in: response}}
    expected: *nothing_embedded

  - name: no_query
    nodes:
      call: {calls_rerank: {query: "", documents: [a], stores_response_in: response}}
    expected: &nothing_reranked
      observers:
        collector:
          contains_event: {event_type: RerankFailedEvent, fields: {error_category: provider_invalid_request}}
      invariants: {no_rerank_request_issued: true}

  - name: no_documents
    nodes:
      call: {calls_rerank: {query: q, documents: [], stores_response_in: response}}
    expected: *nothing_reranked

  - name: top_zero
    nodes:
      call: {calls_rerank: {query: q, documents: [a], top_k: 0, stores_response_in: response}}
    expected: *nothing_reranked
