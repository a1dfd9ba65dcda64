# - `sleep_ms`: the node sleeps so long.
# - `delay_ms`: the mock's reply begins so much later.

subgraphs:
  asking:
    state: {fields: {}}
    entry: ask
    nodes:
      ask:
        calls_llm:
          messages: [{role: user, content: Hi}]
          retry: {max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
    edges:
      - {from: ask, to: END}
  failing:
    state: {fields: {}}
    entry: wait
    nodes:
      wait: {sleep_ms: 100}
      fail: {raises: sold out}
    edges:
      - {from: wait, to: fail}
      - {from: fail, to: END}

state: {fields: {}}
entry: order
nodes:
  order:
    parallel_branches:
      branches:
        asking: {subgraph: asking}
        failing: {subgraph: failing}
edges:
  - {from: order, to: END}

mock_llm:
  - status: 200
    delay_ms: 2000
    body: {choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]}

expected_error: {category: parallel_branches_branch_failed, carries: {branch_name: failing}}
expected_wire_request_count: 1
