state:
  fields:
    stamps: {type: int, default: 0}

entry: stamp
nodes:
  stamp:
    update: {stamps: 1}
  post:
    raises: the box is full
edges:
  - {from: stamp, to: post}
  - {from: post, to: END}

expected_error:
  category: node_exception
  raised_from: post
  recoverable_state: {stamps: 1}
