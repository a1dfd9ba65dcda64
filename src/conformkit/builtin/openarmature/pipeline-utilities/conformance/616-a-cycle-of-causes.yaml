state:
  fields:
    summary: {type: string, default: ""}
entry: summarise
nodes:
  summarise:
    middleware:
      - {type: failure_isolation, event_name: summary_skipped, degraded_update: {summary: unavailable}}
    raises_in_a_cycle: {message: could not summarise, cause: {category: provider_unavailable, message: refused}}
edges:
  - {from: summarise, to: END}

expected:
  final_state: {summary: unavailable}
  caught_exception:
    category: provider_unavailable
    chain: [{message: could not summarise}, {message: refused}]
