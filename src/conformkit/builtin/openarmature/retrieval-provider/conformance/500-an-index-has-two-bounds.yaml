state:
  fields:
    response: {type: record, default: null}
entry: call
nodes:
  call: {calls_rerank: {query: q, documents: [a, b], stores_response_in: response}}
edges:
  - {from: call, to: END}

expected_error: {category: provider_invalid_response, raised_from: call}

cases:
  - name: before_the_first
    mock_rerank:
      - {status: 200, body: {results: [{index: -1, relevance_score: 0.5}]}}

  - name: just_past_the_last
    mock_rerank:
      - {status: 200, body: {results: [{index: 2, relevance_score: 0.5}]}}
