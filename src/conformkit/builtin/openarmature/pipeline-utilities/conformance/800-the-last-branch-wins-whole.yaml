state:
  fields:
    hits: {type: list<string>, default: [pinned]}
entry: search
nodes:
  search:
    parallel_branches:
      branches:
        vectors:
          call: {sleep_ms: 50, update: {hits: [similar]}}
        keywords:
          call: {update: {hits: [exact]}}
edges:
  - {from: search, to: END}

expected:
  final_state: {hits: [exact]}
