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
      call: {calls_embed: {input: &texts [" One\ntwo\t", "a\u030a", "a\u030a"], stores_response_in: response}}
    mock_embedding: &indexed
      - status: 200
        body: {data: [{index: 0, embedding: [1]}, {index: 1, embedding: [2]}, {index: 2, embedding: [2]}]}
    expected_wire_request: {model: small, input: *texts}

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding: *indexed
    expected: &verbatim
      invariants: {wire_request_input_sent_verbatim: true}

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: {embeddings: {float: [[1], [2], [2]]}}}
    expected: *verbatim

  - name: tei_embedding
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: [[1], [2], [2]]}
    expected: *verbatim

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &reranks
      call: {calls_rerank: {query: &query " Which\none? ", documents: *texts, stores_response_in: response}}
    mock_rerank: &ranked
      - {status: 200, body: {results: [{index: 0, relevance_score: 0.5}]}}
    expected_wire_request: {model: small, query: *query, documents: *texts, return_documents: false, truncation: false}

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank: *ranked
    expected_wire_request: {model: small, query: *query, documents: *texts}

  - name: tei_rerank
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes: *reranks
    mock_rerank:
      - {status: 200, body: [{index: 0, score: 0.5}]}
    expected_wire_request: {query: *query, texts: *texts, truncate: false, return_text: false}
