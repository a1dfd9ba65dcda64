spec_versions: {since: "0.119.0"}

cases:
  - name: a_member_that_is_not_allowed_or_is_required_by_another
    call:
      operation: complete
      messages: &ask [{role: user, content: Describe a parcel.}]
      response_schema:
        type: object
        properties: {insured: {type: boolean}, worth: {type: number}}
        dependentRequired: {insured: [worth]}
        additionalProperties: false
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"insured": true, "colour": "red"}'}, finish_reason: stop}]}
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#/worth", "#/colour"]}}

  - name: a_name_that_needs_escaping
    call:
      operation: complete
      messages: *ask
      response_schema: {type: object, properties: {"kg/m³ net": {type: number}}}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"kg/m³ net": "light"}'}, finish_reason: stop}]}
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#/kg~1m%C2%B3%20net", number]}}

  - name: each_wrong_item_and_the_one_too_many
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          size: {type: array, prefixItems: [{type: integer}, {type: integer}], items: false}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"size": ["wide", "tall", 3]}'}, finish_reason: stop}]}
    expected:
      raises:
        category: structured_output_invalid
        carries: {error_message_mentions: ["#/size/0", "#/size/1", "#/size/2"]}

  - name: inside_the_members_of_a_union_that_have_the_right_type
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          to:
            anyOf:
              - {type: object, properties: {locker: {type: integer}}}
              - {type: object, properties: {street: {type: string}}}
              - {type: "null"}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"to": {"locker": "A", "street": 5}}'}, finish_reason: stop}]}
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#/to/locker", "#/to/street"]}}

  - name: at_a_union_that_no_member_or_too_many_fit
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          label: {anyOf: [{type: string}, {type: "null"}]}
          weight: {oneOf: [{type: number}, {type: integer}]}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"label": 7, "weight": 2}'}, finish_reason: stop}]}
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#/label", string, "#/weight"]}}

  - name: each_item_that_nothing_evaluated
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          stops: {type: array, contains: {type: integer}, unevaluatedItems: false}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"stops": ["a", 1, "b", "c", 2]}'}, finish_reason: stop}]}
    expected:
      raises:
        category: structured_output_invalid
        carries: {error_message_mentions: ["#/stops/0", "#/stops/2", "#/stops/3"]}

  - name: under_a_name_that_is_empty
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          "": {type: object, properties: {size: {type: array, items: {type: integer}}}}
    mock_provider:
      responses:
        - body:
            choices: [{message: {role: assistant, content: '{"size": [1], "": {"size": [1, "wide"]}}'}, finish_reason: stop}]
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#//size/1"]}}

  - name: at_an_item_of_a_union_s_array
    call:
      operation: complete
      messages: *ask
      response_schema:
        type: object
        properties:
          size: {anyOf: [{type: array, items: {type: integer}}, {type: "null"}]}
    mock_provider:
      responses:
        - body: {choices: [{message: {role: assistant, content: '{"size": [1, "wide"]}'}, finish_reason: stop}]}
    expected:
      raises: {category: structured_output_invalid, carries: {error_message_mentions: ["#/size/1"]}}
