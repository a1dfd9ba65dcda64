state: {fields: {}}
entry: work
edges:
  - {from: work, to: END}

cases:
  - name: beneath_each_attempt
    nodes:
      work:
        calls_llm: &question {messages: [{role: user, content: Which city?}]}
        middleware:
          - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
    mock_llm:
      - {status: 503, body: {error: {message: overloaded}}}
      - &answer {status: 200, body: {choices: [{message: {role: assistant, content: Oslo.}, finish_reason: stop}]}}
    expected:
      span_tree:
        - children:
            - attributes: {openarmature.node.attempt_index: 0}
              children: [{status: ERROR, attributes: &first {openarmature.llm.attempt_index: 0}}]
            - attributes: {openarmature.node.attempt_index: 1}
              children: [{status: OK, attributes: *first}]
      langfuse_trace:
        observations:
          - {metadata: {attempt_index: 0}, children: [{type: generation, level: ERROR}]}
          - {metadata: {attempt_index: 1}, children: [{type: generation}]}

  - name: beneath_a_subgraph
    subgraphs:
      check:
        state: {fields: {}}
        entry: load
        nodes:
          load: {update: {}}
          guard: {calls_llm_from_wrapper: *question, update: {}}
        edges:
          - {from: load, to: guard}
          - {from: guard, to: END}
    nodes:
      work: {subgraph: check}
    mock_llm: [*answer]
    expected:
      span_tree:
        - children:
            - {name: work, children: [{name: load}, {name: guard}, {name: openarmature.llm.complete}]}
