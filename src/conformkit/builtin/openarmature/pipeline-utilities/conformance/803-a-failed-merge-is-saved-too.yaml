state:
  fields:
    log: {type: list<string>, reducer: append, default: []}
entry: reserve
nodes:
  reserve: {update: {log: [reserved]}}
  charge: {update: {log: charged}}
edges:
  - {from: reserve, to: charge}
  - {from: charge, to: END}
checkpointer: in_memory

expected:
  outcome: errored
  checkpoint_saves:
    - state: {log: [reserved]}
    - state: {log: [reserved]}
