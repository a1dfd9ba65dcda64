state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}
typed_observers:
  - {name: collector, kind: typed_event_collector}

cases:
  - name: a_rate_limit_that_sounds_like_a_bad_key
    nodes:
      call: {calls_embed: {input: [a], stores_response_in: response}}
    mock_embedding:
      - {status: 429, raises: {error_type: AuthenticationError, message: the key is not valid}}
    expected_error: {category: provider_rate_limit, raised_from: call}
    expected:
      observers:
        collector:
          contains_event:
            event_type: EmbeddingFailedEvent
            fields:
              error_category: provider_rate_limit
              error_type: AuthenticationError
              error_message: the key is not valid
          event_count: {event_type: EmbeddingEvent, count: 0}

  - name: an_outage_that_sounds_like_a_loading_model
    nodes:
      call: {calls_rerank: {query: q, documents: [a], stores_response_in: response}}
    mock_rerank:
      - {status: 503, raises: {error_type: ModelNotLoaded, message: the model is not loaded}}
    expected_error: {category: provider_unavailable, raised_from: call}
    expected:
      observers:
        collector:
          contains_event:
            event_type: RerankFailedEvent
            fields:
              error_category: provider_unavailable
              error_type: ModelNotLoaded
              error_message: the model is not loaded
          event_count: {event_type: RerankEvent, count: 0}
