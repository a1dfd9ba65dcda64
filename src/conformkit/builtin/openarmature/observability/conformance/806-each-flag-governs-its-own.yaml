state: {fields: {}}
entry: work
nodes:
  work:
    calls_llm:
      messages: [{role: user, content: Which city?}]
      config: {temperature: 0, max_tokens: 5, seed: 0, stop_sequences: [STOP, END, STOP], extras: {user: ada}}
    calls_embed: {input: [Oslo], config: {input_type: query, extras: {user: ada}}}
    calls_rerank: {query: Tromsø, documents: [Oslo, Bergen], top_k: 1}
    calls_tool: {tool_name: locate, tool_call_id: call-1, arguments: {city: Oslo}, mock_tool: {returns: north}}
edges:
  - {from: work, to: END}
mock_llm:
  - status: 200
    body:
      id: reply-1
      model: test-model-2
      choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]
      usage: {prompt_tokens: 9, completion_tokens: 2, total_tokens: 11, prompt_tokens_details: {cached_tokens: 4}}
mock_embedding:
  - status: 200
    body:
      id: vectors-1
      model: embed-2
      data: [{index: 0, embedding: [0.5, 0.25]}]
      usage: {prompt_tokens: 3, total_tokens: 3}
mock_rerank:
  - status: 200
    body:
      id: ranking-1
      model: rerank-2
      results: [{index: 0, relevance_score: 0.75}]
      meta: {billed_units: {search_units: 1, input_tokens: 5}}
caller_metadata: {tenant: acme}
enable_metrics: true

cases:
  - name: by_default
    expected:
      llm_spans:
        - attributes: {gen_ai.request.stop_sequences: [STOP, END, STOP], gen_ai.request.seed: 0}

  - name: without_llm_spans
    disable_llm_spans: true
    expected:
      no_llm_provider_span: true
      langfuse_trace:
        observations: [{children: [{type: generation}, {type: embedding}, {type: retriever}, {type: tool}]}]

  - name: without_generations
    langfuse_observer: {disable_llm_spans: true}
    expected:
      llm_spans: [{status: OK}]
      langfuse_trace:
        observations: [{children: [{type: embedding}, {type: retriever}, {type: tool}]}]

  - name: payloads_for_langfuse_alone
    langfuse_observer: {disable_provider_payload: false}
    expected:
      llm_spans: [{attributes_absent: [openarmature.llm.output.content]}]

  - name: state_without_payloads
    langfuse_observer: {disable_state_payload: false}
    expected:
      langfuse_trace: {input: {}, output: {}}

  - name: payloads_for_spans_alone_by_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
    langfuse_observer: &spans_langfuse_observer {disable_provider_payload: true}
    expected: &spans_expected
      llm_spans: [{attributes: {openarmature.llm.output.content: Oslo.}}]
  - name: payloads_for_spans_alone_by_the_observers_setting
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
    langfuse_observer: *spans_langfuse_observer
    expected: *spans_expected

  - name: no_semconv_by_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_genai_semconv: true
    expected: &plain_expected
      llm_spans: [{attributes_absent: [gen_ai.system, openarmature.llm.cache_read.input_tokens]}]
  - name: no_semconv_by_the_observers_setting
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_genai_semconv: true}
    expected: *plain_expected
