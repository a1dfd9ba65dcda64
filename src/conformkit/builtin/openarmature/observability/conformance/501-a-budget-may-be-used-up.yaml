state: {fields: {answer: {type: string, default: ""}}}
entry: ask
nodes:
  ask:
    renders_prompt: greet
    calls_llm: {stores_response_in: answer}
edges:
  - {from: ask, to: END}

prompt_backend:
  prompts:
    greet: {name: greet, version: v1, template: Say hello., token_budget: {input_max_tokens: 10}}

mock_llm:
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: Hello.}, finish_reason: stop}]
      usage: {prompt_tokens: 10, completion_tokens: 2, total_tokens: 12}

expected:
  llm_spans:
    - attributes: {openarmature.llm.token_budget.exceeded: false}
