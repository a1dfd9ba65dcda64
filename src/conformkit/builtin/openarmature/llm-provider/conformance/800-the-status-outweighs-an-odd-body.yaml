mock_provider:
  responses:
    - {status: 429, body: [{error: {code: 429, message: Slow down.}}]}
    - {status: 500, body: []}
    - {status: 403, body: {error: {code: 403, message: Not for you.}}}
calls:
  - <<: &call {operation: complete, messages: [{role: user, content: Hi}], config: {max_tokens: 16}}
    expected: {raises: {category: provider_rate_limit}}
  - {<<: *call, expected: {raises: {category: provider_unavailable}}}
  - {<<: *call, expected: {raises: {category: provider_authentication}}}

cases:
  - name: openai
  - {name: anthropic, mapping: anthropic}
  - {name: gemini, mapping: gemini}
