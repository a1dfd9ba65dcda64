state:
  fields:
    summary: {type: string, default: ""}
entry: summarise
nodes:
  summarise:
    middleware:
      - {type: failure_isolation, event_name: summary_skipped, degraded_update: {summary: unavailable}}
    flaky:
      failure_sequence:
        - transient: false
          category: null
          message: could not summarise
          cause: {category: provider_unavailable, message: connection refused}
edges:
  - {from: summarise, to: END}

expected:
  final_state: {summary: unavailable}
  caught_exception:
    category: provider_unavailable
    message: connection refused
    chain:
      - {carrier: false, category: null, message: could not summarise}
      - {carrier: false, category: provider_unavailable, message: connection refused}
