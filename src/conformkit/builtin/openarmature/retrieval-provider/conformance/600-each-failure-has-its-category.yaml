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
      call: {calls_embed: {input: [a], stores_response_in: response}}
    mock_embedding: &hosted
      - {status: 401, body: &failed {error: {message: It failed.}}}
      - {status: 404, body: {error: {code: model_not_found, message: The model does not exist.}}}
      - {status: 429, body: *failed}
      - {status: 400, body: *failed}
      - {status: 500, body: *failed}
      - {status: 503, connection_failure: true}
      - {status: 200, body: {}}
      - {status: 200}
    invocations: &as_hosted
      - expected_error: {category: provider_authentication}
      - expected_error: {category: provider_invalid_model}
      - expected_error: {category: provider_rate_limit}
      - &refused {expected_error: {category: provider_invalid_request}}
      - &unavailable {expected_error: {category: provider_unavailable}}
      - *unavailable
      - &invalid {expected_error: {category: provider_invalid_response}}
      - *invalid

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding: *hosted
    invocations: *as_hosted

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding: *hosted
    invocations: *as_hosted

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &reranks
      call: {calls_rerank: {query: q, documents: [a], stores_response_in: response}}
    mock_rerank: *hosted
    invocations: *as_hosted

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank: *hosted
    invocations: *as_hosted

  - name: tei_embedding
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes: *embeds
    mock_embedding: &tei
      - {status: 413, body: &broke {error: It failed.}}
      - {status: 422, body: *broke}
      - {status: 500, body: *broke}
      - {status: 503, connection_failure: true}
      - {status: 200, body: {}}
    invocations: &as_tei [*refused, *refused, *unavailable, *unavailable, *invalid]

  - name: tei_rerank
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes: *reranks
    mock_rerank: *tei
    invocations: *as_tei
