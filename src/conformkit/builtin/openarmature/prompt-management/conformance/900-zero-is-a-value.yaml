backends:
  - name: local
    prompts:
      - {name: stock, version: v1, template: "{{ left }} left{{ remark }}"}

calls:
  - target: manager
    operation: get
    name: stock
    variables: {left: 0, remark: ""}
    expected:
      prompt_result:
        messages: [{role: user, content: 0 left}]
