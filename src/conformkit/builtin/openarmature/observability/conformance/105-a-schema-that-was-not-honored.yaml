spec_versions: {since: "0.119.0"}

state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm:
      messages: [{role: user, content: Which city?}]
      response_schema:
        {type: object, properties: {city: {type: string}}, required: [city], additionalProperties: false}
edges:
  - {from: ask, to: END}
expected_error: {category: structured_output_invalid}

cases:
  - name: once_and_without_an_observer
    otel_observer: {attached: false}
    mock_llm: &prose
      - {status: 200, body: {choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}
    expected:
      log_records:
        - {event_name: openarmature.structured_output.schema_not_honored, level: WARNING, count: 1}

  - name: never_on_the_fallback
    mock_llm: {capabilities: {supports_native_response_format: false}, responses: *prose}
    expected:
      llm_spans:
        - attributes: {openarmature.llm.structured_output.path: prompt_augmentation}
      log_records_absent:
        - {event_name: openarmature.structured_output.schema_not_honored}
