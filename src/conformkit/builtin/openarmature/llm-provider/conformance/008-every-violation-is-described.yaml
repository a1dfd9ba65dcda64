spec_versions: {since: "0.119.0"}

call:
  operation: complete
  messages: [{role: user, content: Describe a river.}]
  response_schema:
    type: object
    properties: {river: {type: string}, km: {type: integer}}
    required: [river, km]
mock_provider:
  responses:
    - body:
        choices: [{index: 0, message: {role: assistant, content: '{"km": "long"}'}, finish_reason: stop}]
expected:
  raises:
    category: structured_output_invalid
    carries:
      response_schema_present: true
      output_content: '{"km": "long"}'
      error_message_mentions: ["#/river", "#/km", integer]
