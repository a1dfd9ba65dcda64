backends:
  - {name: vendor, simulate_unavailable: true}
  - name: mirror
    caching: true
    prompts:
      - {name: greet, version: v2, template: Hello}
  - name: bundled
    prompts:
      - {name: retired, version: v1, template: Goodbye}
manager: {default_cache_ttl_seconds: 60}

calls:
  - {target: manager, operation: fetch, name: greet}
  - {target: {backend: mirror}, operation: advance_clock, seconds: 61}
  - target: manager
    operation: fetch
    name: greet
    expected:
      prompt: {version: v2}
  - target: manager
    operation: fetch
    name: retired
    expected:
      raises: {category: prompt_not_found}
      backend_call_counts: {vendor: 1, mirror: 1, bundled: 0}

expected_backend_state:
  mirror: {source_read_count: 3}
