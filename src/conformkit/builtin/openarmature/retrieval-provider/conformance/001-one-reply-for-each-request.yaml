state:
  fields:
    response: {type: record, default: null}
entry: call
edges:
  - {from: call, to: END}

mapping: openai
openai_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key, chunk_size: 2}
nodes:
  call:
    calls_embed: {input: [a, b, c], config: {extras: {user: me}}, stores_response_in: response}
mock_embedding:
  - status: 200
    body:
      id: first
      data: [{index: 1, embedding: [0, 1]}, {index: 0, embedding: [1, 0]}]
      usage: {prompt_tokens: 2}
  - status: 200
    body:
      id: second
      data: [{index: 0, embedding: [1, 1]}]
      usage: {prompt_tokens: 1}

expected_wire_request:
  - {model: small, input: [a, b], user: me}
  - {model: small, input: [c], user: me}
expected_wire_request_count: 2
expected_wire_request_absent_keys: [dimensions]
expected_wire_headers: {Authorization: Bearer test-key}
expected:
  final_state:
    response:
      vectors: [[1, 0], [0, 1], [1, 1]]
      response_id: first
      usage: {input_tokens: 3}
