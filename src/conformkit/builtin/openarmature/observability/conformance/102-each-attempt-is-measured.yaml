state: {fields: {answer: {type: string, default: ""}}}
entry: ask
nodes:
  ask:
    calls_llm:
      model: small
      messages: [{role: user, content: Ready?}]
      retry: {max_attempts: 3, backoff: {type: deterministic, seconds: 0}}
      stores_response_in: answer
edges:
  - {from: ask, to: END}

mock_llm:
  - &down {status: 503, body: {error: {message: restarting}}}
  - *down
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: Ready.}, finish_reason: stop}]
      usage: {prompt_tokens: 3, completion_tokens: 2, total_tokens: 5}

enable_metrics: true
disable_llm_spans: true

expected:
  llm_spans: []
  metrics:
    - instrument: openarmature.gen_ai.client.operation.duration
      dimensions: &chat {openarmature.gen_ai.operation: chat, gen_ai.request.model: small, gen_ai.system: openai}
    - &failed
      instrument: openarmature.gen_ai.client.operation.duration
      dimensions: {<<: *chat, error.type: provider_unavailable}
    - *failed
    - instrument: openarmature.gen_ai.client.token.usage
      value: 3
      dimensions: {<<: *chat, openarmature.gen_ai.token.type: input}
    - instrument: openarmature.gen_ai.client.token.usage
      value: 2
      dimensions: {<<: *chat, openarmature.gen_ai.token.type: output}
