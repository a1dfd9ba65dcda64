state:
  fields:
    sent: {type: bool, default: false}
entry: enrich
nodes:
  enrich:
    middleware: [{type: failure_isolation, event_name: enrichment_skipped, degraded_update: {}}]
    raises: overloaded
  send: {update: {sent: true}}
edges:
  - {from: enrich, to: send}
  - {from: send, to: END}

expected:
  final_state: {sent: true}
  expected_failure_isolation_event: {event_name: enrichment_skipped}
