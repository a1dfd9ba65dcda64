state:
  fields:
    status: {type: string, default: new}
    history: {type: list<string>, reducer: append, default: [opened]}

entry: triage
nodes:
  triage:
    update: {status: triaged, history: [triage]}
  close:
    update: {status: closed, history: [close]}
edges:
  - {from: triage, to: close}
  - {from: close, to: END}

expected:
  final_state: {status: closed, history: [opened, triage, close]}
  execution_order: [triage, close]
