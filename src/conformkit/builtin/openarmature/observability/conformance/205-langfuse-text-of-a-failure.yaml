state: {fields: {}}
entry: work
edges:
  - {from: work, to: END}

cases:
  - name: a_tools_message_is_withheld
    spec_versions: {since: "0.112.0"}
    nodes:
      work:
        calls_tool:
          tool_name: find_account
          mock_tool: {raises: {error_type: NoSuchAccount, message: nobody is called Kari}}
    caller_metadata: {region: north}
    expected_error: {category: node_exception}
    expected:
      langfuse_trace:
        observations:
          - children:
              - type: tool
                level: ERROR
                statusMessage: null
                metadata: {error_type: NoSuchAccount, region: north}
                metadata_absent: [error_message]

  - name: a_long_message_is_cut
    spec_versions: {since: "0.116.0"}
    nodes:
      work:
        calls_llm: {messages: [{role: user, content: Which city?}]}
    mock_llm:
      - status: 500
        raises: {error_type: overheated, message_repeat: {char: €, bytes: 1000}}
    langfuse_observer: {disable_provider_payload: false, payload_byte_cap: 300}
    otel_observer: {payload_byte_cap: 2000}
    expected_error: {category: provider_unavailable}
    expected:
      langfuse_trace:
        observations:
          - children:
              - metadata: {error_type: overheated}
                metadata_truncation:
                  error_message:
                    max_bytes: 300
                    marker_pattern: '€…\[truncated, 999 bytes total\]'
                    utf8_valid: true
                    prefix_of_full_serialization: true
