spec_versions: {since: "0.120.0"}

state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm: &call
      messages: [{role: user, content: Which city?}]
      response_schema:
        {type: object, properties: {city: {type: string}}, required: [city], additionalProperties: false}
edges:
  - {from: ask, to: END}
typed_observers: [{name: calls, kind: typed_event_collector}]
expected_error: {category: structured_output_invalid}

cases:
  - name: an_object_that_breaks_the_schema
    mock_llm:
      - {status: 200, body: {choices: [{message: {role: assistant, content: '{"city": 1}'}, finish_reason: stop}]}}
    expected:
      llm_spans:
        - attributes: {openarmature.llm.structured_output.path: <path_taken>}
      observers:
        calls:
          contains_event: {event_type: LlmFailedEvent, fields: {structured_output_path: <path_taken>}}
      log_records_absent: &diagnosed
        - {event_name: openarmature.structured_output.schema_not_honored}

  - name: a_reply_that_ran_out_of_tokens
    mock_llm:
      - {status: 200, body: {choices: [{message: {role: assistant, content: '{"ci'}, finish_reason: length}]}}
    expected:
      log_records_absent: *diagnosed

  - name: a_schema_that_cannot_be_strict
    nodes:
      ask:
        calls_llm: {<<: *call, response_schema: {type: object, properties: {city: {type: string}}}}
    mock_llm:
      - &prose {status: 200, body: {choices: [{message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}
    expected:
      llm_spans:
        - attributes: {openarmature.llm.structured_output.path: native_unenforced}
      log_records_absent: *diagnosed

  - name: each_attempt_but_the_one_that_a_stop_sequence_may_have_cut
    requires_capability: {llm_strict_native_schema: true}
    nodes:
      ask:
        calls_llm:
          <<: *call
          retry:
            max_attempts: 3
            backoff: {type: deterministic, seconds: 0}
            reask: {template: As JSON.}
            per_attempt_override: [{stop_sequences: ["."]}, {stop_sequences: []}]
    mock_llm:
      - *prose
      - *prose
      - {status: 200, body: {choices: [{message: {role: assistant, content: '["Oslo"]'}, finish_reason: stop}]}}
    expected:
      observers:
        calls:
          contains_event: {event_type: LlmFailedEvent, fields: {call_id: <call_id_asked>, structured_output_path: native}}
      log_records:
        - {event_name: openarmature.structured_output.schema_not_honored, count: 2}
        - attributes: {openarmature.llm.call_id: <call_id_asked>, openarmature.llm.attempt_index: 0}
        - attributes: {openarmature.llm.call_id: <call_id_asked>, openarmature.llm.attempt_index: 2}
