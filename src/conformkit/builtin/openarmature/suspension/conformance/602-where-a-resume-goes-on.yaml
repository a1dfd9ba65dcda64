state:
  fields:
    approved: {type: bool, default: false}
    terms: {type: dict, reducer: merge, default: {price: 10, days: 3}}
entry: ask_manager
nodes:
  ask_manager: {suspend_with_descriptor: {signal_id: manager}}
  refuse: {raises: {message: not approved, exception_kind: ValueError}}
  ask_director: {suspend_with_descriptor: {signal_id: director, metadata: {due: [3, days], urgent: false}}}
edges:
  - from: ask_manager
    condition: {if_field: approved, equals: true, then: ask_director, else: refuse}
  - {from: refuse, to: END}
  - {from: ask_director, to: END}

cases:
  - name: to_a_second_pause
    invocations:
      - caller_invocation_id: order-7
        caller_correlation_id: basket-3
      - resume_invocation: order-7
        signal_payload: {approved: true, terms: {price: 8}}
        expected:
          descriptor: {signal_id: director, metadata: {due: [3, days], urgent: false}}
          suspended_state: &agreed {approved: true, terms: {price: 8}}
      - resume_invocation: order-7
        caller_invocation_id: ignored
        signal_payload: {}
        expected:
          final_state: *agreed
          span_tree:
            - attributes: {openarmature.invocation_id: order-7, openarmature.correlation_id: basket-3}

  - name: not_after_a_failure
    invocations:
      - caller_invocation_id: order-7
        initial_state: {approved: false}
      - resume_invocation: order-7
        signal_payload: {approved: false}
        expected:
          error: {category: node_exception, raised_from: refuse}
      - resume_invocation: order-7
        signal_payload: {approved: true}
        expected:
          error: {category: suspension_record_invalid}
