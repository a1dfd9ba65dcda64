state:
  fields:
    plan: {type: string, default: gold}
    seen: {type: dict, default: {}}
entry: tag
nodes:
  tag:
    augment_metadata_from_field: {tier: plan}
    capture_invocation_metadata_into: seen
    augment_metadata: {stage: late}
edges:
  - {from: tag, to: END}

caller_metadata: {customer: c-17}

expected:
  final_state:
    plan: gold
    seen: {customer: c-17, tier: gold}
