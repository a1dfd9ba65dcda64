subgraphs:
  inner:
    state: &logged
      fields:
        log: {type: list<string>, reducer: append, default: []}
    entry: quote
    nodes:
      quote: {update: {log: [quoted]}}
      gate: {suspend_with_descriptor: {signal_id: approval}}
      pay: {update: {log: [paid]}}
    edges:
      - {from: quote, to: gate}
      - {from: gate, to: pay}
      - {from: pay, to: END}
  middle:
    state: *logged
    entry: pick
    nodes:
      pick: {update: {log: [picked]}}
      buy: {subgraph: inner}
      pack: {update: {log: [packed]}}
    edges:
      - {from: pick, to: buy}
      - {from: buy, to: pack}
      - {from: pack, to: END}

state: *logged
entry: open
nodes:
  open: {update: {log: [opened]}}
  order: {subgraph: middle}
  close: {update: {log: [closed]}}
edges:
  - {from: open, to: order}
  - {from: order, to: close}
  - {from: close, to: END}

invocations:
  - expected: {outcome: suspended}
  - resume_invocation: <from previous suspended outcome>
    signal_payload: {}
    expected:
      final_state: {log: [opened, picked, quoted, paid, packed, closed]}
