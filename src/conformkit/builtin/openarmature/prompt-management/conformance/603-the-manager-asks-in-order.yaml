backends:
  - {name: vendor, simulate_unavailable: true}
  - name: mirror
    caching: true
    prompts:
      - {name: greet, version: mirror, template: Hello}
      - {name: greet, label: canary, version: canary, template: Hi}
      - {name: greet, label: staging, version: staging, template: Hey}
      - {name: part, label: staging, version: staging, template: Bye}
  - name: bundled
    prompts:
      - {name: greet, version: bundled, template: Good day}

cases:
  - name: the_managers_order_counts
    manager: {backends: [bundled, mirror]}
    calls:
      - target: manager
        operation: fetch
        name: greet
        expected: {prompt: {version: bundled}, backend_call_counts: {bundled: 1, mirror: 0}}

  - name: the_name_then_the_default
    label_resolver: {mapping: {default: staging, greet: canary}}
    manager: {backends: [mirror], label_resolver_ref: label_resolver}
    calls:
      - {target: manager, operation: get, name: greet, expected: {prompt_result: {label: canary}}}
      - {target: manager, operation: get, name: part, expected: {prompt_result: {label: staging}}}
      - {target: manager, operation: get, name: greet, label: production, expected: {prompt_result: {version: mirror}}}
      - target: manager
        operation: fetch
        name: part
        label: production
        expected: {raises: {category: prompt_not_found}}

  - name: the_limit_reaches_a_later_backend
    manager: {backends: [vendor, mirror], default_cache_ttl_seconds: 10}
    calls:
      - &get {target: manager, operation: get, name: greet}
      - {<<: *get, cache_ttl_seconds: 0}
      - {target: {backend: mirror}, operation: advance_clock, seconds: 11}
      - {<<: *get, cache_ttl_seconds: 60}
      - *get
    expected_backend_state:
      mirror: {source_read_count: 3}

  - name: a_default_of_zero
    manager: {backends: [mirror], default_cache_ttl_seconds: 0}
    calls: [*get, *get]
    expected_backend_state:
      mirror: {source_read_count: 2}

  - name: a_negative_limit
    manager: {backends: [mirror]}
    calls:
      - {<<: *get, expected: {outcome: completed}}
      - {<<: *get, cache_ttl_seconds: -1, expected: {outcome: errored}}

  - name: a_negative_default
    manager: {backends: [mirror]}
    calls:
      - {target: manager, operation: fetch, name: greet, capture_as: fetched}
      - &render
        target: manager
        operation: render
        fetched_prompt_ref: fetched
        default_cache_ttl_seconds: 0
        expected: {outcome: completed}
      - {<<: *render, default_cache_ttl_seconds: -1, expected: {outcome: errored}}

  - name: a_malformed_budget
    backends:
      - name: vendor
        prompts:
          - {name: greet, version: v1, template: Hello, token_budget: {input_max_tokens: many}}
      - name: bundled
        prompts:
          - {name: greet, version: v1, template: Hello}
    calls:
      - {<<: *get, expected: {prompt_result: {token_budget: null}}}
