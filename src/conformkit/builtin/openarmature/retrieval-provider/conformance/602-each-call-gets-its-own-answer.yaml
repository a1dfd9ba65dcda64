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
      call: {calls_embed: {input: [a, a], stores_response_in: response}}
    mock_embedding: &indexed
      - status: 200
        body:
          model: small-2
          data: &data [{index: 1, embedding: [0, 3]}, {index: 0, embedding: [2, 0]}]
          usage: {prompt_tokens: 0, total_tokens: 0}
      - {status: 200, body: {data: *data}}
      - {status: 200, body: {data: *data, id: 7, usage: {prompt_tokens: true, total_tokens: true}}}
      - {status: 200, body: {data: *data, id: "", usage: {prompt_tokens: -1, total_tokens: -1}}}
      - {status: 200, body: {data: *data, usage: {prompt_tokens: 1.5, total_tokens: 1.5}}}
      - {status: 200, body: {data: *data, usage: {prompt_tokens: "2", total_tokens: "2"}}}
    invocations: &as_indexed
      - expected:
          final_state:
            response: {vectors: [[2, 0], [0, 3]], model: small-2, usage: {input_tokens: 0}}
      - &unreported {expected: {final_state: {response: {usage: null, response_id: null}}}}
      - *unreported
      - *unreported
      - *unreported
      - *unreported

  - name: jina_embedding
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding: *indexed
    invocations: *as_indexed

  - name: cohere_embedding
    mapping: cohere
    cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: {embeddings: &floats {float: [[2, 0], [0, 3]]}, meta: {billed_units: {input_tokens: 0}}}}
      - {status: 200, body: {embeddings: *floats}}
      - {status: 200, body: {embeddings: *floats, meta: {billed_units: {input_tokens: true}}}}
      - {status: 200, body: {embeddings: *floats, meta: {billed_units: {input_tokens: -1}}}}
    invocations:
      - expected: {final_state: {response: {usage: {input_tokens: 0}}}}
      - *unreported
      - *unreported
      - *unreported

  - name: tei_embedding
    mapping: tei
    tei_embedding_provider: {base_url: "http://models.invalid", model: small}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: [[2, 0], [0, 3]]}
    invocations: [*unreported]

  - name: base64_that_was_not_asked_for
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *embeds
    mock_embedding:
      - {status: 200, body: {data: [{index: 0, embedding: AACAPwAAAMA=}, {index: 1, embedding: [0, 3]}]}}
    expected:
      final_state:
        response: {vectors: [[1, -2], [0, 3]], dimensions: 2}

  - name: jina_rerank
    mapping: jina
    jina_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: &reranks
      call:
        calls_rerank: {query: q, documents: [a, a, c], config: {return_documents: true}, stores_response_in: response}
    mock_rerank:
      - status: 200
        body:
          model: small-2
          usage: {total_tokens: 0}
          results:
            - {index: 0, relevance_score: -2, document: {text: 7}}
            - {index: 1, relevance_score: 10, document: " A "}
            - {index: 2, relevance_score: 9}
      - {status: 200, body: {results: &results [{index: 2, relevance_score: 0}]}}
      - {status: 200, body: {results: *results, id: 7, usage: {total_tokens: "2"}}}
      - {status: 200, body: {results: *results, id: "", usage: {total_tokens: true}}}
    invocations:
      - expected:
          final_state:
            response:
              model: small-2
              usage: {input_tokens: 0, search_units: null}
              results: [{index: 1, document: " A "}, {index: 2, document: null}, {index: 0, document: null}]
      - *unreported
      - *unreported
      - *unreported

  - name: cohere_rerank
    mapping: cohere
    cohere_rerank_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
    nodes: *reranks
    mock_rerank:
      - {status: 200, body: {results: *results, id: one, meta: {billed_units: {search_units: 0}}}}
      - {status: 200, body: {results: *results, id: 7, meta: {billed_units: {search_units: true}}}}
      - {status: 200, body: {results: *results, id: "", meta: {billed_units: {search_units: "2"}}}}
      - {status: 200, body: {results: *results, meta: {billed_units: {}}}}
    invocations:
      - expected: {final_state: {response: {response_id: one, model: small, usage: {search_units: 0}}}}
      - *unreported
      - *unreported
      - *unreported

  - name: tei_rerank
    mapping: tei
    tei_rerank_provider: {base_url: "http://models.invalid", model: small}
    nodes:
      call:
        calls_rerank:
          {query: q, documents: [a, a, c], top_k: 2, config: {return_documents: true}, stores_response_in: response}
    mock_rerank:
      - {status: 200, body: [{index: 0, score: -2}, {index: 1, score: 10, text: ""}, {index: 2, score: 9}]}
    expected:
      final_state:
        response:
          usage: null
          results: [{index: 1, document: ""}, {index: 2, document: null}]
