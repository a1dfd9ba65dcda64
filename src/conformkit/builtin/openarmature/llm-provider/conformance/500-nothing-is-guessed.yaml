call:
  operation: complete
  messages: [{role: user, content: Hi}]

cases:
  - name: an_unknown_finish_reason
    mock_provider:
      responses:
        - status: 200
          body:
            choices:
              - {message: {role: assistant, content: Hel}, finish_reason: preempted}
    expected:
      response: {finish_reason: error}

  - name: a_count_as_text
    mock_provider:
      responses:
        - status: 200
          body:
            choices:
              - {message: {role: assistant, content: Hello.}, finish_reason: stop}
            usage: {prompt_tokens: "9", completion_tokens: 2, total_tokens: 11}
    expected:
      response:
        usage: {prompt_tokens: null, completion_tokens: 2, total_tokens: 11}
