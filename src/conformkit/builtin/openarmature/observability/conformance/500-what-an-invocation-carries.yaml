state: {fields: {done: {type: bool, default: false}}}
entry: work
nodes:
  work: {emits_log: {message: working, level: INFO}}
edges:
  - {from: work, to: END}

cases:
  - name: a_mapping_is_no_metadata_value
    caller_metadata: {tenant: {id: acme}}
    expected:
      invoke_rejects_at_api_boundary: true

  - name: logs_carry_the_metadata
    caller_metadata: {tenant: acme}
    expected:
      log_records:
        - {body: working, attributes: {openarmature.user.tenant: acme}}

  - name: the_correlation_id_is_its_own
    caller_invocation_id: order-7
    expected:
      span_tree:
        - name: openarmature.invocation
          attributes: {openarmature.invocation_id: order-7, openarmature.correlation_id: <uuid>}
