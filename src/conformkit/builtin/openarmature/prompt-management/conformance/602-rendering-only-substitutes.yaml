backends:
  - name: local
    prompts:
      - {name: text, version: v1, template: "a  b\n\n\n\t{{ x }} {{ x }}|{{ z }}|  \nend"}
      - name: slots
        version: v1
        chat_template: [{placeholder: one}, {placeholder: two}, {role: user, content: "{{ x }}"}]
      - name: blocks
        version: v1
        chat_template:
          - role: user
            content:
              - {type: text, text: "{{ text }}"}
              - {type: image, source: {type: url, url: "https://a.invalid/{{ path }}"}, detail: low}
              - {type: image, source: {type: inline, base64_data: "QU{{ data }}"}, media_type: "image/{{ kind }}"}
      - name: assistants_image
        version: v1
        chat_template:
          - {role: assistant, content: [{type: image, source: {type: url, url: "https://a.invalid/1"}}]}
          - &hi {role: user, content: Hi}
      - {name: accented_slot, version: v1, chat_template: [{placeholder: blå}, *hi]}
      - {name: slot_with_a_newline, version: v1, chat_template: [{placeholder: "one\n"}, *hi]}

cases:
  - name: text_is_not_reflowed
    calls:
      - target: manager
        operation: get
        name: text
        variables: {x: " a\u030a  $& \\1 ", z: ""}
        expected:
          prompt_result:
            messages: [{role: user, content: "a  b\n\n\n\t a\u030a  $& \\1   a\u030a  $& \\1 ||  \nend"}]

  - name: injected_messages_stand_alone
    calls:
      - &render
        target: manager
        operation: render
        fetched_prompt: {name: slots, label: production}
        variables: {x: Bye}
        placeholders:
          two:
            - {role: assistant, tool_calls: [{id: a, name: weather, arguments: {}}]}
            - &result {role: tool, tool_call_id: a, content: Snow}
            - *hi
          one: [&braces {role: user, content: "{{ x }}"}, *hi]
        expected:
          prompt_result:
            messages: [*braces, *hi, {role: assistant, tool_calls: [{id: a}]}, *result, *hi, {role: user, content: Bye}]
      - <<: *render
        variables: {x: ""}
        expected: &refused {raises: {category: prompt_render_error}}

  - name: each_block_is_strict
    calls:
      - &get
        target: manager
        operation: get
        name: blocks
        variables: {text: " ", path: "?a=1&b", data: JD, kind: png}
        expected:
          prompt_result:
            messages:
              - role: user
                content:
                  - {type: text, text: " "}
                  - {type: image, source: {type: url, url: "https://a.invalid/?a=1&b"}, detail: low}
                  - {type: image, source: {type: inline, base64_data: QUJD}, media_type: image/png}
      - {<<: *get, variables: {path: p, data: JD, kind: png}, expected: *refused}
      - {<<: *get, variables: {text: t, data: JD, kind: png}, expected: *refused}
      - {<<: *get, variables: {text: t, path: p, kind: png}, expected: *refused}
      - {<<: *get, variables: {text: t, path: p, data: JD}, expected: *refused}

  - name: templates_that_break_a_rule
    calls:
      - {target: manager, operation: get, name: assistants_image, expected: *refused}
      - <<: *render
        fetched_prompt: {name: accented_slot, label: production}
        placeholders: {blå: []}
        expected: *refused
      - <<: *render
        fetched_prompt: {name: slot_with_a_newline, label: production}
        placeholders: {"one\n": []}
        expected: *refused
