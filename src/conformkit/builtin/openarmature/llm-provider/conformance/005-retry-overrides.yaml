mock_provider:
  responses:
    - {status: 429, body: {error: {message: Slow down.}}}
    - {status: 500, body: {error: {message: Broken.}}}
    - {connection_failure: true}
    - body:
        choices:
          - {message: {role: assistant, content: Hello.}, finish_reason: stop}

call:
  operation: complete
  messages: [{role: user, content: Hi}]
  config: {temperature: 0, seed: 1}
  retry:
    max_attempts: 4
    backoff: {type: deterministic, seconds: 0}
    per_attempt_override: [{seed: 2}, {temperature: 0.5}]

expected:
  response:
    message: {content: Hello.}
  wire_requests:
    - sampling: {temperature: 0, seed: 1}
    - sampling: {temperature: 0, seed: 2}
    - sampling: {temperature: 0.5, seed: 1}
    - sampling: {temperature: 0.5, seed: 1}
