spec_versions: {since: "0.115.0"}

state: {fields: {}}
entry: ask
nodes:
  ask:
    calls_llm: {messages: [{role: user, content: Which city?}]}
edges:
  - {from: ask, to: END}
mock_llm:
  - {status: 200, body: {choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}
caller_global_otel_active: true
langfuse_client: {mode: credentials, preexisting_same_key_client: true}

cases:
  - name: payloads_are_refused
    requires_capability: {langfuse_bound_provider_detection: true}
    langfuse_observer: {disable_provider_payload: false}
    expected_construction_error: {category: langfuse_provider_isolation_unavailable}
    expected: {no_payload_bearing_langfuse_observations_on_global: true}

  - name: state_is_refused
    requires_capability: {langfuse_bound_provider_detection: true}
    langfuse_observer: {disable_state_payload: false}
    expected_construction_error: {category: langfuse_provider_isolation_unavailable}
    expected: {no_payload_bearing_langfuse_observations_on_global: true}

  - name: a_hook_is_refused
    requires_capability: {langfuse_bound_provider_detection: true}
    langfuse_observer: {trace_output_from_state: returns_job_output_summary}
    expected_construction_error: {category: langfuse_provider_isolation_unavailable}
    expected: {no_payload_bearing_langfuse_observations_on_global: true}

  - name: nothing_private_goes_on
    expected:
      langfuse_observations_on_global: true
      no_payload_bearing_langfuse_observations_on_global: true

  - name: the_caller_accepts_it_for_a_hook
    langfuse_client: {mode: credentials, preexisting_same_key_client: true, accept_shared_provider: true}
    langfuse_observer: {trace_output_from_state: returns_job_output_summary}
    expected:
      payload_bearing_langfuse_observations_on_global: true
      log_records:
        - {level: WARNING, event_name: openarmature.langfuse.shared_provider_accepted}
