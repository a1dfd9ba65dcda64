state:
  fields: {}
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}

sample_default_backoff: 100
expected:
  invariants: {default_backoff_is_exponential_with_full_jitter: true}
