state:
  fields:
    seed: {type: int, default: 4}
    score: {type: int, default: 0}
    steps: {type: list<string>, reducer: append, default: []}
entry: rate
edges:
  - {from: rate, to: END}

cases:
  - name: the_later_write_wins
    nodes:
      rate:
        update: {score: 1, steps: [first]}
        update_from_field: {score: seed, multiplier: 10}
        update_pure: {steps: [second]}
    expected:
      final_state: {seed: 4, score: 40, steps: [first, second]}

  - name: and_so_in_the_other_order
    nodes:
      rate:
        update_pure: {steps: [first]}
        update_from_field: {score: seed, multiplier: 10}
        update: {score: 1, steps: [second]}
    expected:
      final_state: {seed: 4, score: 1, steps: [first, second]}
