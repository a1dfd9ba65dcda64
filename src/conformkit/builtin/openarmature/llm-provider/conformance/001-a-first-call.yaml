mock_provider:
  responses:
    - status: 200
      body:
        choices:
          - {message: {role: assistant, content: Snow.}, finish_reason: stop}
        usage: {prompt_tokens: 9, completion_tokens: 2, total_tokens: 11, prompt_tokens_details: {cached_tokens: 0}}

call:
  operation: complete
  messages:
    - {role: user, content: "Weather in Oslo?"}
  config: {temperature: 0, stop_sequences: [END]}

expected_wire_request:
  model: test-model
  messages:
    - {role: user, content: "Weather in Oslo?"}
  temperature: 0
  stop: [END]

expected:
  response:
    message: {role: assistant, content: Snow., tool_calls: null}
    finish_reason: stop
    usage: {total_tokens: 11, cached_tokens: 0, cache_creation_tokens: null}
