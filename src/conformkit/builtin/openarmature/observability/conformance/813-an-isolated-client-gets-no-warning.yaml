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
caller_global_otel_active: true
langfuse_client: {mode: supplied, provider: isolated}
langfuse_observer: {disable_provider_payload: false}

expected:
  no_langfuse_observations_on_global: true
  no_warning_logged: true
  langfuse_trace:
    observations: [{children: [{type: generation, output: Oslo.}]}]
