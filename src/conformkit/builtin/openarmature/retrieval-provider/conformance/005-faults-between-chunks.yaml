state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}
mapping: tei
tei_embedding_provider: {base_url: "http://models.invalid", model: small, chunk_size: 2}
tei_rerank_provider: {base_url: "http://models.invalid", model: small, chunk_size: 2}
expected_error: {category: provider_invalid_response, raised_from: call}

cases:
  - name: the_dimensions_change
    nodes: &embedding
      call: {calls_embed: {input: [a, b, c], stores_response_in: response}}
    mock_embedding:
      - {status: 200, body: [[1, 0], [0, 1]]}
      - {status: 200, body: [[1, 0, 0]]}

  - name: a_vector_moves_to_the_next_chunk
    nodes: *embedding
    mock_embedding:
      - {status: 200, body: [[1, 0]]}
      - {status: 200, body: [[0, 1], [1, 1]]}

  - name: an_index_points_into_the_next_chunk
    nodes:
      call: {calls_rerank: {query: q, documents: [a, b, c, d], stores_response_in: response}}
    mock_rerank:
      - {status: 200, body: [{index: 2, score: 0.9}]}
      - {status: 200, body: [{index: 1, score: 0.1}]}
