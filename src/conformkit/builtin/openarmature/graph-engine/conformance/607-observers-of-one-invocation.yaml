state:
  fields:
    done: {type: bool, default: false}
entry: work
nodes:
  work: {update: {done: true}}
edges:
  - {from: work, to: END}

observers:
  - {name: broken, attach: invocation, target: outer, behavior: raise}
  - {name: endings, attach: invocation, target: outer, behavior: record, phases: [completed]}

invocations:
  - expected: &one_ending
      final_state: {done: true}
      observer_events:
        endings: [{phase: completed, step: 0}]
  - expected: *one_ending
