state:
  fields:
    hits: {type: list<string>, reducer: append, default: [pinned]}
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
  final_state: {hits: [pinned, similar, exact]}
