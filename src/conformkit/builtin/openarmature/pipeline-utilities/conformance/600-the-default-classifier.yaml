subgraphs:
  unsteady:
    state: &state
      fields:
        answer: {type: string, default: ""}
        error: {type: string, default: ""}
        answers: {type: list, reducer: append, default: []}
    entry: call
    nodes:
      call:
        flaky:
          failure_sequence: [{category: provider_unavailable, message: restarting}]
          success_update: {answer: Ready.}
    edges:
      - {from: call, to: END}
  lost:
    state: *state
    entry: call
    nodes:
      call: {update: {}}
    edges:
      - from: call
        condition: {if_field: answer, equals: "", then: nobody, else: END}
  clumsy:
    state: *state
    entry: call
    nodes:
      call: {update: {answers: no list}}
    edges:
      - {from: call, to: END}

state: *state
entry: ask
edges:
  - {from: ask, to: END}
middleware:
  per_node:
    ask:
      - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
      - {type: trace_recorder, name: attempts}

cases:
  - name: an_unavailable_provider
    nodes:
      ask: {raises: restarting, error_category: provider_unavailable}
    expected:
      outcome: errored
      trace_records: {attempts: [{pre_seen: true}, {pre_seen: true}]}

  - name: a_carrier_of_one
    nodes:
      ask: {subgraph: unsteady}
    expected:
      final_state: {answer: Ready., error: "", answers: []}

  - name: not_an_invalid_model
    nodes:
      ask: {raises: no such model, error_category: provider_invalid_model}
    expected: &one_attempt
      outcome: errored
      trace_records: {attempts: [{pre_seen: true}]}

  - name: not_an_invalid_request
    nodes:
      ask: {raises: too long, error_category: provider_invalid_request}
    expected: *one_attempt

  - name: not_an_invalid_response
    nodes:
      ask: {raises: half a reply, error_category: provider_invalid_response}
    expected: *one_attempt

  - name: not_a_carrier_of_a_plain_error
    nodes:
      ask:
        parallel_branches:
          branches:
            only: {call: {raises: a slip}}
    expected: *one_attempt

  - name: not_a_routing_error
    nodes:
      ask: {subgraph: lost}
    expected: *one_attempt

  - name: not_a_reducer_error
    nodes:
      ask: {subgraph: clumsy}
    expected: *one_attempt

  - name: not_an_empty_fan_out
    nodes:
      ask:
        fan_out: {subgraph: unsteady, count: 0, collect_field: answer, target_field: answers}
    expected: *one_attempt

  - name: not_an_update_that_tells_of_an_error
    nodes:
      ask: {update: {error: provider_unavailable}}
    expected:
      outcome: completed
      trace_records: {attempts: [{pre_seen: true}]}
