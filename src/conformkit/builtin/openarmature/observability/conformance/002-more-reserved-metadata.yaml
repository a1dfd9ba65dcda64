spec_versions: {since: "0.116.0"}

state: {fields: {}}
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}
expected: {invoke_rejects_at_api_boundary: true}

cases:
  - {name: a_failures_key, caller_metadata: {error_message: mine}}
  - {name: the_underscore_prefix, caller_metadata: {openarmature_team: search}}
