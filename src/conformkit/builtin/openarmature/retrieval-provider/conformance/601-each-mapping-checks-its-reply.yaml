state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}

cases:
  - name: openai_embedding
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &embeds
      call: {calls_embed: {input: [a, b], stores_response_in: response}}
    mock_embedding: &indexed
      - {status: 200, body: {data: [&first {index: 0, embedding: [1, 0]}]}}
      - {status: 200, body: {data: [*first, {index: 1, embedding: [0, 1]}, {index: 2, embedding: [1, 1]}]}}
      - {status: 200, body: {data: [*first, {index: 1, embedding: [0, 1, 0]}]}}
      - {status: 200, body: {data: [*first, {index: 1, embedding: null}]}}
    invocations: &four_invalid
      - &invalid {expected_error: {category: provider_invalid_response}}
      - *invalid
      - *invalid
      - *invalid

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding: *indexed
    invocations: *four_invalid

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: {embeddings: {float: [[1, 0]]}}}
      - {status: 200, body: {embeddings: {float: [[1, 0], [0, 1], [1, 1]]}}}
      - {status: 200, body: {embeddings: {float: [[1, 0], [0]]}}}
      - {status: 200, body: {embeddings: {int8: [[1, 0], [0, 1]]}}}
    invocations: *four_invalid

  - name: tei_embedding
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: [[1, 0]]}
      - {status: 200, body: [[1, 0], [0, 1], [1, 1]]}
      - {status: 200, body: [[1, 0], [0]]}
      - {status: 200, body: [[1, 0], null]}
    invocations: *four_invalid

  - name: what_is_no_vector_on_openais_wire
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: [a], stores_response_in: response}}
    mock_embedding:
      - {status: 200, body: {data: [{index: 0, embedding: [1, true]}]}}
      - {status: 200, body: {data: [{index: 0, embedding: [1, "0"]}]}}
      - {status: 200, body: {data: [{index: 0, embedding: {"0": 1}}]}}
      # Four bytes, if the characters that are not base64 are skipped.
      - {status: 200, body: {data: [{index: 0, embedding: "AAC!!!!APw=="}]}}
    invocations: *four_invalid

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &reranks
      call: {calls_rerank: {query: q, documents: [a, b, c], top_k: 2, stores_response_in: response}}
    mock_rerank: &ranked
      - {status: 200, body: {results: [{index: 3, relevance_score: 0.5}]}}
      - {status: 200, body: {results: [{index: -1, relevance_score: 0.5}]}}
      - {status: 200, body: {results: [&best {index: 0, relevance_score: 0.9}, {index: 0, relevance_score: 0.5}]}}
      - {status: 200, body: {results: [*best, {index: 1, relevance_score: 0.5}, {index: 2, relevance_score: 0.1}]}}
    invocations: *four_invalid

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank: *ranked
    invocations: *four_invalid

  - name: tei_rerank
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes: *reranks
    mock_rerank:
      - {status: 200, body: [{index: 3, score: 0.5}]}
      - {status: 200, body: [{index: -1, score: 0.5}]}
      - {status: 200, body: [{index: 0, score: 0.9}, {index: 0, score: 0.5}]}
      - {status: 200, body: [{index: 0}]}
    invocations: *four_invalid

  - name: what_is_no_echo
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank:
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5, document: [a]}]}}
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5, document: false}]}}
    invocations: [*invalid, *invalid]
