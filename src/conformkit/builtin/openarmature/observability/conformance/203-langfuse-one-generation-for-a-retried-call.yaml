state:
  fields:
    answer: {type: string, default: ""}
entry: ask
nodes:
  ask:
    calls_llm:
      messages: [{role: user, content: hello}]
      retry: {max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
      stores_response_in: answer
edges:
  - {from: ask, to: END}
mock_llm:
  - {status: 503, body: {error: {message: busy}}}
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: hi}, finish_reason: stop}]

expected:
  langfuse_trace:
    observations:
      - name: ask
        children:
          - {type: generation, level: DEFAULT, metadata: {finish_reason: stop}}
