spec_versions: {since: "0.120.0"}

backends:
  - name: shelf
    prompts:
      - {name: toast, label: production, version: v1, template: "To {{ guest }}!", template_hash: "sha256:toast"}
manager: {backends: [shelf]}

calls:
  - target: manager
    operation: fetch
    name: toast
    label: production
    expected:
      prompt_absent_keys: [sampling, token_budget]
  - {target: manager, operation: get, name: toast, label: production, variables: {guest: Ann}, capture_as: spoken}

expected:
  spoken: {rendered_hash: <any-string>}
  spoken_absent_keys: [sampling, token_budget]
