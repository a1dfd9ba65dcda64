state:
  fields: {}
entry: ask
nodes:
  ask:
    calls_llm:
      messages:
        - role: user
          content:
            - type: image
              media_type: image/png
              source:
                type: inline
                base64_data: ISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0AP0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdo
edges:
  - {from: ask, to: END}

mock_llm:
  - status: 400
    body:
      error:
        message: Cannot read ISIjJCUmJygpKissLS4vMDEyMzQ1Njc4OTo7PD0AP0BBQkNERUZHSElKS0xNTk9QUVJTVFVW...
expected_error: {category: provider_invalid_request}
expected:
  span_tree:
    - name: openarmature.invocation
