backends:
  - name: local
    prompts:
      - {name: text, version: v1, template: abc}
      - {name: same_text, version: v2, template: abc}
      - {name: spaced_text, version: v1, template: "abc "}
      - {name: chat, version: v1, chat_template: &chat [&ab {role: user, content: ab}, &c {role: user, content: c}]}
      - {name: same_chat, version: v2, chat_template: *chat}
      - {name: swapped, version: v1, chat_template: [*c, *ab]}
      - {name: recut, version: v1, chat_template: [{role: user, content: a}, {role: user, content: bc}]}
      - {name: system, version: v1, chat_template: [{role: system, content: ab}, *c]}
      - {name: slot, version: v1, chat_template: [{placeholder: ab}, *c]}
      - {name: other_slot, version: v1, chat_template: [{placeholder: cd}, *c]}
      - {name: block, version: v1, chat_template: [{role: user, content: [&text {type: text, text: ab}]}, *c]}
      - name: image
        version: v1
        chat_template: [{role: user, content: [*text, {type: image, source: {type: url, url: "https://a.invalid/1"}}]}]
      - name: other_image
        version: v1
        chat_template: [{role: user, content: [*text, {type: image, source: {type: url, url: "https://a.invalid/2"}}]}]

cases:
  - name: templates
    calls:
      - &fetch {target: manager, operation: fetch, name: text}
      - {<<: *fetch, name: same_text}
      - {<<: *fetch, name: spaced_text}
      - {<<: *fetch, name: chat, capture_as: one}
      - {<<: *fetch, name: same_chat, capture_as: same}
      - {<<: *fetch, name: swapped}
      - {<<: *fetch, name: recut}
      - {<<: *fetch, name: system}
      - {<<: *fetch, name: slot}
      - {<<: *fetch, name: other_slot}
      - {<<: *fetch, name: block}
      - {<<: *fetch, name: image}
      - {<<: *fetch, name: other_image}
    expected:
      result_equivalence: {of: [one, same], fields_must_match: [template_hash]}

  - name: messages
    calls:
      - &get {target: manager, operation: get, name: text}
      - {<<: *get, name: spaced_text}
      - {<<: *get, name: chat, capture_as: one}
      - {<<: *get, name: same_chat, variables: {unused: 1}, capture_as: same}
      - {<<: *get, name: swapped}
      - {<<: *get, name: recut, capture_as: recut}
      - {<<: *get, name: block}
      - {<<: *get, name: image}
      - {<<: *get, name: other_image}
      - &render
        target: manager
        operation: render
        fetched_prompt: {name: slot, label: production}
        placeholders:
          ab: [{role: assistant, tool_calls: [{id: a, name: weather, arguments: {city: Oslo}}]}]
      - <<: *render
        placeholders:
          ab: [{role: assistant, tool_calls: [{id: a, name: weather, arguments: {city: Rome}}]}]
    expected:
      rendered_hash_equal: [[one, same]]
      rendered_hash_different: [[one, recut]]
