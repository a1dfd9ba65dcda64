# Harness notes:
#
# - `shout: <field>`: the node turns the field's text to upper case.
# - `expected.nodes_run: <int>`: how many nodes ran.

state:
  fields:
    greeting: {type: string, default: hello}
entry: call
nodes:
  call: {shout: greeting}
edges:
  - {from: call, to: END}

expected:
  final_state: {greeting: HELLO}
  nodes_run: 1
  invariants:
    no_node_ran_twice: true
