state:
  fields:
    approved: {type: bool, default: false}
entry: docs.draft
nodes:
  docs.draft: {update: {}}
  docs/review: {update: {approved: true}}
edges:
  - from: docs.draft
    condition: {if_field: approved, equals: true, then: END, else: docs/review}
  - {from: docs/review, to: docs.draft}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [completed]}

expected:
  observer_events:
    log:
      - {step: 0, attempt_index: 0, namespace: [docs.draft]}
      - {step: 1, attempt_index: 0, namespace: [docs/review]}
      - {step: 2, attempt_index: 0, namespace: [docs.draft]}
