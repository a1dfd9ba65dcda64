spec_versions: {since: "0.117.0"}

state:
  fields: {}
entry: call
nodes:
  call: {calls_embed: {input: [a], config: {extras: {embedding_types: [int3, ""]}}}}
edges:
  - {from: call, to: END}

mapping: cohere
cohere_embedding_provider: {base_url: "http://models.invalid", model: small, api_key: test-key}
mock_embedding:
  - {status: 200, body: {embeddings: {float: [[1]]}}}

expected_wire_request:
  {model: small, texts: [a], input_type: search_document, truncate: NONE, embedding_types: [float, int3, ""]}
