backends:
  - name: local
    prompts:
      - name: chat
        label: staging
        version: v1
        chat_template: [{placeholder: history}, {role: user, content: " "}]
label_resolver: {mapping: {default: staging}}
manager: {label_resolver_ref: label_resolver}

calls:
  - target: manager
    operation: get
    name: chat
    placeholders: {history: [{role: user, content: Hi}]}
    capture_as: asked
  - target: manager
    operation: get
    name: chat
    placeholders: {history: [{role: assistant, content: Hi}]}
    capture_as: told

expected:
  asked:
    messages: [{role: user, content: Hi}, {role: user, content: " "}]
  rendered_hash_different: [[asked, told]]
