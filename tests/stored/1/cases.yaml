state:
  fields:
    total: {type: int, default: 0}
entry: add
nodes:
  add: {update: {total: 1}}
edges:
  - {from: add, to: END}

cases:
  - {name: passes, expected: {final_state: {total: 1}}}
  - {name: fails, expected: {final_state: {total: 2}}}
  - {name: unchecked, expected: {invariants: {made_up: true}}}
  - {name: broken, made_up: true}
