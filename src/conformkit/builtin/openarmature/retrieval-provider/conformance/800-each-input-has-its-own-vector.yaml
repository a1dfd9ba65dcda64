state:
  fields:
    response: {type: record, default: null}
entry: call
nodes:
  call: {calls_embed: {input: [a, b], stores_response_in: response}}
edges:
  - {from: call, to: END}
mock_embedding:
  - {status: 200, body: {data: [&first {index: 0, embedding: [1, 0]}, *first]}}
  - {status: 200, body: {data: [*first, {index: 2, embedding: [0, 1]}]}}
invocations:
  - &invalid {expected_error: {category: provider_invalid_response}}
  - *invalid

cases:
  - name: openai
    mapping: openai
    openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}

  - name: jina
    mapping: jina
    jina_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
