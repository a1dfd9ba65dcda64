backends:
  - name: local
    prompts:
      - {name: greet, version: v1, template: " Hello, {{ user }}!\n"}
manager: {backends: [local]}

calls:
  - target: manager
    operation: get
    name: greet
    variables: {user: "<{{ me }}>"}
    expected:
      prompt_result:
        label: production
        messages: [{role: user, content: " Hello, <{{ me }}>!\n"}]
  - target: manager
    operation: get
    name: greet
    expected:
      raises: {category: prompt_render_error, carries: {name: greet, description_mentions: user}}
