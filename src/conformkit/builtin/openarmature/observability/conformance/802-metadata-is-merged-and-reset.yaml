state: {fields: {seen: {type: dict, default: {}}}}
entry: before
edges:
  - {from: before, to: tag}
  - {from: tag, to: after}
  - {from: after, to: END}

cases:
  - name: values_keep_their_types
    nodes:
      before: {emits_log: {message: begun, level: INFO}}
      tag: {update: {}}
      after: {capture_invocation_metadata_into: seen}
    caller_metadata: &entries {steps: 0, systemName: "", prompts: [b, a], share: 0.5, trial: false, ranks: [2, 1]}
    expected:
      final_state: {seen: *entries}
      langfuse_trace: {metadata: *entries}

  - name: a_node_adds_and_overwrites
    nodes:
      before: {update: {}}
      tag: {augment_metadata: {plan: gold, region: north}}
      after: {capture_invocation_metadata_into: seen, emits_log: {message: done, level: INFO}}
    caller_metadata: {tenant: acme, plan: free}
    expected:
      final_state: {seen: {tenant: acme, plan: gold, region: north}}
      log_records:
        - {body: done, attributes: &added {openarmature.user.plan: gold, openarmature.user.region: north}}
      span_tree:
        - attributes: *added
          children:
            - {name: before, attributes: {openarmature.user.plan: free}, attributes_absent: [openarmature.user.region]}
            - {name: tag, attributes: *added}
            - {name: after, attributes: *added}
      langfuse_trace:
        metadata: &rows {plan: gold, region: north}
        observations:
          - {name: before, metadata: {plan: free}, metadata_absent: [region]}
          - {name: tag, metadata: *rows}
          - {name: after, metadata: *rows}

  - name: the_next_invocation_starts_clean
    nodes:
      before: {capture_invocation_metadata_into: seen}
      tag: {augment_metadata: {region: north}}
      after: {emits_log: {message: done, level: INFO}}
    invocations:
      - caller_metadata: {tenant: acme}
        caller_correlation_id: order-7
        expected: {final_state: {seen: {tenant: acme}}}
      - expected: {final_state: {seen: {}}}
