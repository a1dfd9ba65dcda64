spec_versions: {since: "0.120.0"}

state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm: {messages: [{role: user, content: Which city?}], config: {seed: 7}}
edges:
  - {from: ask, to: END}
mock_llm:
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]
      usage: {completion_tokens: 2, total_tokens: 9}
typed_observers: [{name: calls, kind: typed_event_collector}]

expected:
  langfuse_trace_absent_keys: [userId, sessionId]
  langfuse_trace:
    observations:
      - children:
          - usage: {output: 2}
            usage_absent_keys: [input]
            modelParameters_absent_keys: [temperature]
            absent_keys: [input, prompt_entity_link]
  llm_spans:
    - absent_keys: [status_description]
  observers:
    calls:
      contains_event: {event_type: LlmCompletionEvent, fields_absent_keys: [active_prompt]}
