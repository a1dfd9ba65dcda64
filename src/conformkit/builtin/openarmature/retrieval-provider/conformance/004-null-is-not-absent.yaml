state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}
nodes:
  call: {calls_rerank: {query: q, documents: [a], stores_response_in: response}}
typed_observers:
  - {name: collector, kind: typed_event_collector, filter_event_type: RerankEvent}

cases:
  - name: no_figure_is_a_null_record
    mock_rerank:
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5}]}}
    expected:
      observers:
        collector:
          contains_event:
            event_type: RerankEvent
            fields: {usage: null, response_id: null, response_model: null, top_k: null}

  - name: one_sound_figure_is_a_record_with_a_null
    mock_rerank:
      - status: 200
        body:
          results: [{index: 0, relevance_score: 0.5}]
          meta: {billed_units: {search_units: 0, input_tokens: "7"}}
    expected:
      observers:
        collector:
          contains_event:
            event_type: RerankEvent
            fields:
              usage: {search_units: 0, input_tokens: null}
