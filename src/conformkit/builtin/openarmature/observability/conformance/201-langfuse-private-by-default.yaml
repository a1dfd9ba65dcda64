state:
  fields:
    answer: {type: string, default: ""}
entry: ask
nodes:
  ask:
    calls_llm:
      messages: [{role: user, content: a secret question}]
      config: {temperature: 0.5, extras: {user: a secret name}}
      stores_response_in: answer
edges:
  - {from: ask, to: END}
mock_llm:
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: a secret answer}, finish_reason: stop}]
      usage: {prompt_tokens: 3, completion_tokens: 3, total_tokens: 6}

expected:
  langfuse_trace:
    output: {final_node: ask, status: completed}
    observations:
      - name: ask
        children:
          - type: generation
            input: null
            output: null
            metadata_absent: [request_extras]
            modelParameters: {temperature: 0.5}
            usage: {input: 3, output: 3, total: 6}
