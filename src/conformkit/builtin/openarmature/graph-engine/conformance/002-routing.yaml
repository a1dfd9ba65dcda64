state:
  fields:
    urgent: {type: bool, default: false}
entry: assess
nodes:
  assess: {update: {urgent: true}}
  escalate: {update: {}}

cases:
  - name: the_edge_sees_the_update
    edges:
      - from: assess
        condition: {if_field: urgent, equals: true, then: escalate, else: END}
      - {from: escalate, to: END}
    expected:
      execution_order: [assess, escalate]

  - name: a_route_to_nowhere_raises
    edges:
      - from: assess
        condition: {if_field: urgent, equals: true, then: nobody, else: escalate}
      - {from: escalate, to: END}
    expected_error:
      category: routing_error
      recoverable_state: {urgent: true}
