state: {fields: {}}
entry: ask
nodes:
  ask:
    renders_prompt_group: {group_name: triage, members: [classify, answer], active_prompt: classify}
    calls_llm: {model: test-model}
edges:
  - {from: ask, to: END}
prompt_backend:
  prompts:
    classify:
      name: classify
      version: v2
      template: Classify this.
      langfuse_prompt_reference: prompt-7
      token_budget: {input_max_tokens: 4, total_max_tokens: 10}
    answer: {name: answer, version: v1, template: Answer this.}
mock_llm:
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: Urgent.}, finish_reason: stop}]
      usage: {prompt_tokens: 8, completion_tokens: 4}
enable_metrics: true

expected:
  llm_spans:
    - attributes: {openarmature.prompt.group_name: triage, openarmature.llm.token_budget.exceeded: true}
  langfuse_trace:
    observations:
      - children:
          - prompt_entity_link: prompt-7
            metadata: {prompt: {name: classify, version: v2}, prompt_group_name: triage, token_budget_exceeded: true}
