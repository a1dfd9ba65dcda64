state: {fields: {}}
entry: work
nodes:
  work:
    calls_embed:
      input:
        - &long "Fjords, 峡湾 and фьорды: €€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€"
      config: {extras: {user: *long}}
    calls_rerank: {query: *long, documents: [*long, b, c, d, e, f, g, h]}
    calls_tool: {tool_name: locate, arguments: {city: *long}, mock_tool: {returns: *long}}
edges:
  - {from: work, to: END}

mock_embedding:
  - {status: 200, body: {model: embed-2, data: [{index: 0, embedding: [0.5, 0.25]}]}}
mock_rerank:
  - status: 200
    body:
      model: rerank-2
      results:
        - {index: 0, relevance_score: 0.8125}
        - {index: 1, relevance_score: 0.7125}
        - {index: 2, relevance_score: 0.6125}
        - {index: 3, relevance_score: 0.5125}
        - {index: 4, relevance_score: 0.4125}
        - {index: 5, relevance_score: 0.3125}
        - {index: 6, relevance_score: 0.2125}
        - {index: 7, relevance_score: 0.1125}
otel_payload_byte_cap: 256

expected:
  span_tree:
    - children:
        - children:
            - attribute_truncation:
                openarmature.embedding.input.strings: &cut {max_bytes: 256, utf8_valid: true}
                openarmature.embedding.request.extras: *cut
            - attribute_truncation:
                openarmature.rerank.query: *cut
                openarmature.rerank.documents: *cut
                openarmature.rerank.results: *cut
            - attribute_truncation:
                openarmature.tool.call.arguments: *cut
                openarmature.tool.call.result: *cut

cases:
  - name: with_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
  - name: with_the_observers_settings
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
