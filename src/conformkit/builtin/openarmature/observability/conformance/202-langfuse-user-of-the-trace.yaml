state:
  fields:
    users: {type: list<string>, default: [ada, grace]}
    seen: {type: list<string>, reducer: append, default: []}
entry: sign_in
edges:
  - {from: sign_in, to: END}

cases:
  - name: a_user_added_in_the_serial_flow_is_promoted
    nodes:
      sign_in:
        augment_metadata: {userId: ada}
    expected:
      langfuse_trace:
        userId: ada
        metadata: {userId: ada}

  - name: the_user_of_one_instance_is_not
    subgraphs:
      one_user:
        state:
          fields:
            user: {type: string, default: ""}
        entry: greet
        nodes:
          greet:
            augment_metadata_from_field: {userId: user}
        edges:
          - {from: greet, to: END}
    nodes:
      sign_in:
        fan_out: {subgraph: one_user, items_field: users, item_field: user, collect_field: user, target_field: seen}
    expected:
      langfuse_trace:
        userId: null
        metadata_absent: [userId]
        observations:
          - name: sign_in
            metadata_absent: [userId]
            children:
              - metadata: {fan_out_index: 0, userId: ada}
              - metadata: {fan_out_index: 1, userId: grace}
