spec_versions: {since: "0.118.0"}

subgraphs:
  guarded:
    state: {fields: {}}
    entry: reply
    nodes:
      reply:
        calls_llm_from_wrapper: {messages: [{role: user, content: Is it safe?}], await_event_delivery: true}
        update: {}
    edges:
      - {from: reply, to: END}
state: {fields: {}}
entry: fork
nodes:
  fork:
    parallel_branches: {branches: {only: {subgraph: guarded}}}
edges:
  - {from: fork, to: END}
mock_llm:
  - {status: 200, body: {choices: [{index: 0, message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}

expected:
  span_tree:
    - children:
        - name: fork
          children:
            - name: only
              children: [{name: openarmature.llm.complete}, {name: reply, children: []}]
