state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}
expected_error: {category: provider_invalid_request, raised_from: call}
expected_wire_request_count: 0

cases:
  - name: tei_rerank_that_would_truncate
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_rerank: {query: q, documents: [a], config: {extras: {truncate: true}}}}

  - name: jina_embedding_that_would_truncate
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: [a], config: {extras: {truncate: true}}}}

  - name: tei_with_two_dimensions
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_embed: {input: [a], config: {dimensions: 2, extras: {dimensions: 3}}}}

  - name: cohere_with_two_dimensions
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: [a], config: {dimensions: 2, extras: {output_dimension: 3}}}}

  - name: cohere_embeds_no_image
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: [a], config: {input_type: image}}}

  - name: tei_without_input
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_embed: {input: []}}

  - name: jina_without_input
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: []}}

  - name: cohere_without_input
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_embed: {input: []}}

  - name: tei_without_a_query
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_rerank: {query: "", documents: [a]}}

  - name: jina_without_a_query
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_rerank: {query: "", documents: [a]}}

  - name: tei_without_documents
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_rerank: {query: q, documents: []}}

  - name: jina_without_documents
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_rerank: {query: q, documents: []}}

  - name: tei_with_a_negative_top_k
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call: {calls_rerank: {query: q, documents: [a], top_k: -1}}

  - name: jina_with_a_negative_top_k
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_rerank: {query: q, documents: [a], top_k: -1}}

  - name: cohere_with_a_negative_top_k
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes:
      call: {calls_rerank: {query: q, documents: [a], top_k: -1}}
