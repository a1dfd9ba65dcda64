state:
  fields: {}
entry: call
edges:
  - {from: call, to: again}
  - {from: again, to: END}

cases:
  - name: tei_embedding
    mapping: tei
    tei_embedding_provider:
      base_url: "http://models.invalid"
      model: small
      chunk_size: 1
      input_type_prompt_map: {query: asks}
    nodes: &embeds
      call:
        calls_embed:
          input: [a, b]
          config: {dimensions: 1, input_type: query, extras: &extras {topK: 0, x-bias: {snake_case: ["1", null]}}}
      again: {calls_embed: {input: [c]}}
    mock_embedding: [&vector {status: 200, body: [[1]]}, *vector, *vector]
    expected_wire_request:
      - {inputs: [a], dimensions: 1, prompt_name: asks, <<: *extras}
      - {inputs: [b], dimensions: 1, prompt_name: asks, <<: *extras}
      - {inputs: [c]}

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: {data: [&first {index: 0, embedding: [1]}, {index: 1, embedding: [1]}]}}
      - {status: 200, body: {data: [*first]}}
    expected_wire_request:
      - {model: small, input: [a, b], truncate: false, dimensions: 1, task: retrieval.query, <<: *extras}
      - {model: small, input: [c], truncate: false}

  - name: openai_embedding
    mapping: openai
    openai_embedding_provider:
      base_url: "http://models.invalid"
      model: small
      api_key: test-key
      chunk_size: 1
      query_prefix: "q: "
      document_prefix: "d: "
    nodes: *embeds
    mock_embedding: [&datum {status: 200, body: {data: [*first]}}, *datum, *datum]
    expected_wire_request:
      - {model: small, input: ["q: a"], dimensions: 1, <<: *extras}
      - {model: small, input: ["q: b"], dimensions: 1, <<: *extras}
      - {model: small, input: [c]}

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key, chunk_size: 1}
    nodes:
      call:
        calls_embed:
          input: [a, b]
          config: {dimensions: 1, extras: {embedding_types: [uint8, float, binary, uint8], <<: *extras}}
      again: {calls_embed: {input: [c]}}
    mock_embedding: [&floats {status: 200, body: {embeddings: {float: [[1]]}}}, *floats, *floats]
    expected_wire_request:
      - &merged
        <<: [*extras, &cohere {model: small, input_type: search_document, truncate: NONE}]
        texts: [a]
        output_dimension: 1
        embedding_types: [float, uint8, binary]
      - {<<: *merged, texts: [b]}
      - {<<: *cohere, texts: [c], embedding_types: [float]}

  - name: tei_rerank
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small, chunk_size: 1}
    nodes: &reranks
      call: {calls_rerank: {query: q, documents: [a, b], top_k: 1, config: {return_documents: true, extras: *extras}}}
      again: {calls_rerank: {query: r, documents: [c]}}
    mock_rerank: [&score {status: 200, body: [{index: 0, score: 1}]}, *score, *score]
    expected_wire_request:
      - {query: q, texts: [a], truncate: false, return_text: true, <<: *extras}
      - {query: q, texts: [b], truncate: false, return_text: true, <<: *extras}
      - {query: r, texts: [c], truncate: false, return_text: false}

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank: &results [&result {status: 200, body: {results: [{index: 0, relevance_score: 1}]}}, *result]
    expected_wire_request:
      - {model: small, query: q, documents: [a, b], top_n: 1, truncation: false, return_documents: true, <<: *extras}
      - {model: small, query: r, documents: [c], truncation: false, return_documents: false}

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank: *results
    expected_wire_request:
      - {model: small, query: q, documents: [a, b], top_n: 1, <<: *extras}
      - {model: small, query: r, documents: [c]}
