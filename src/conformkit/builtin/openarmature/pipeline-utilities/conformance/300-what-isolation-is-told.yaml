spec_versions: {since: "0.120.0"}

cases:
  - name: the_hook_hears_the_last_attempt
    state: {fields: {quote: {type: string, default: ""}}}
    entry: fetch
    nodes:
      fetch:
        middleware:
          - {type: failure_isolation, event_name: no_quote, degraded_update: {quote: stale}, on_caught: record}
          - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
        flaky:
          failure_sequence:
            - {transient: true, category: provider_unavailable, message: first outage}
            - {transient: true, category: provider_unavailable, message: second outage}
      show: {update: {}}
    edges:
      - {from: fetch, to: show}
      - {from: show, to: END}
    expected:
      flaky_call_count: 2
      on_caught_calls: [{message: second outage}]
      expected_observer_event: {node_name: show, pre_state: {quote: stale}}
      expected_observer_event_absent_keys: [error]

  - name: one_carrier_stands_for_a_run_of_them
    subgraph: &price
      name: price
      state: {fields: {cents: {type: int, default: 0}}}
      entry: look_up
      nodes:
        look_up: {raises: no such ware}
      edges:
        - {from: look_up, to: END}
    state: {fields: {prices: {type: list<int>, default: [], reducer: append}}}
    entry: price_all
    nodes:
      price_all:
        middleware:
          - {type: failure_isolation, event_name: no_prices, degraded_update: {prices: []}}
        fan_out: {subgraph: price, count: 1, collect_field: cents, target_field: prices}
    edges:
      - {from: price_all, to: END}
    expected:
      caught_exception:
        chain: [{carrier: true, category: node_exception}, {carrier: false, message: no such ware}]

  - name: collected_failures_are_counted
    subgraph: *price
    state:
      fields:
        prices: {type: list<int>, default: [], reducer: append}
        failures: {type: list, default: [], reducer: append}
    entry: price_all
    nodes:
      price_all:
        fan_out:
          {subgraph: price, count: 2, collect_field: cents, target_field: prices, error_policy: collect, errors_field: failures}
    edges:
      - {from: price_all, to: END}
    expected:
      final_state: {prices: [], failures: [{}, {}]}
