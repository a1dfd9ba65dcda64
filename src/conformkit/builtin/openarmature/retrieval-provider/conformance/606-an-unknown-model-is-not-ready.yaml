state:
  fields: {}
entry: call
edges:
  - {from: call, to: END}
calls_ready: true
invocations:
  - &refused {expected_error: {category: provider_invalid_model}}
  - *refused

cases:
  - name: openai_embedding
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &embedding {call: {calls_embed: {input: [a]}}}
    mock_embedding: &unknown
      - {status: 404, body: {error: {code: model_not_found, message: The model does not exist.}}}

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embedding
    mock_embedding: *unknown

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embedding
    mock_embedding: *unknown

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &rerank {call: {calls_rerank: {query: q, documents: [a]}}}
    mock_rerank: *unknown

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *rerank
    mock_rerank: *unknown

  - name: an_outage_says_nothing_of_the_model
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embedding
    mock_embedding:
      - {status: 500, body: {error: {message: It failed.}}}
    invocations:
      - expected_error: {category: provider_unavailable}
