state: {fields: {answer: {type: string, default: ""}}}
entry: ask
nodes:
  ask:
    calls_llm:
      messages: [{role: user, content: Hi}]
      config: {stop_sequences: [END], extras: {stop: [STOP, 1]}}
      stores_response_in: answer
edges:
  - {from: ask, to: END}

mock_llm:
  - status: 200
    body: {choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]}

expected:
  final_state: {answer: Snow.}
