state: {fields: {answer: {type: string, default: ""}}}
entry: ask
nodes:
  ask:
    calls_llm:
      messages: [{role: user, content_repeat: {char: 𝄞, bytes: 90000}}]
      stores_response_in: answer
edges:
  - {from: ask, to: END}

mock_llm:
  - status: 200
    body:
      choices: [{index: 0, message: {role: assistant, content: Noted.}, finish_reason: stop}]

expected:
  llm_spans:
    - attributes: {openarmature.llm.output.content: Noted.}
      attribute_truncation:
        openarmature.llm.input.messages:
          max_bytes: 65536
          marker_pattern: '𝄞…\[truncated, 90030 bytes total\]$'
          utf8_valid: true
          prefix_of_full_serialization: true

cases:
  - name: with_the_bare_flag
    spec_versions: {until: "0.115.0"}
    disable_provider_payload: false
  - name: with_the_observers_settings
    spec_versions: {since: "0.115.0"}
    otel_observer: {disable_provider_payload: false}
