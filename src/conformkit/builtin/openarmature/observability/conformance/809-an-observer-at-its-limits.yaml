state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm: {messages: [{role: user, content: Which city?}]}
edges:
  - {from: ask, to: END}
mock_llm:
  - status: 200
    body:
      id: reply-1
      model: test-model-2
      choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]
      usage: {prompt_tokens: 9, completion_tokens: 2, total_tokens: 11, prompt_tokens_details: {cached_tokens: 4}}

cases:
  - name: a_small_cap_is_refused
    try_payload_byte_caps: [0, 255, 256]
    expected:
      payload_byte_caps_refused: [0, 255]

  - name: metrics_need_no_provider
    enable_metrics: true
    without_meter_provider: true
    expected:
      llm_spans: [{status: OK}]

  - name: its_tracer_provider_stays_private
    caller_global_otel_active: true
    expected:
      global_provider_left_alone: true
      llm_spans: [{status: OK}]
