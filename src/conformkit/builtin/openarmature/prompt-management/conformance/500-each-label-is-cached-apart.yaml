backends:
  - name: mirror
    caching: true
    prompts:
      - {name: greet, label: production, version: v1, template: Hello}
      - {name: greet, label: staging, version: v2, template: Hi}

calls:
  - {target: {backend: mirror}, operation: fetch, name: greet, label: production}
  - target: {backend: mirror}
    operation: fetch
    name: greet
    label: staging
    expected:
      prompt: {label: staging, version: v2}
