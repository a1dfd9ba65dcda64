backends:
  - name: mirror
    caching: true
    prompts:
      - name: greet
        version: v1
        template: "Hello, {{ user }}!"
        sampling: {temperature: 0}
        token_budget: {total_max_tokens: 0}

calls:
  - {target: manager, operation: fetch, name: greet, capture_as: fetched}
  - &render {target: manager, operation: render, fetched_prompt_ref: fetched, variables: {user: Ann, unused: ""}}
  - *render
  - *render
  - *render
  - *render
  - *render
  - {<<: *render, capture_as: rendered}
  - {target: manager, operation: fetch, name: greet, capture_as: cached}
  - {target: manager, operation: get, name: greet, variables: {user: Ann}, capture_as: got}

expected:
  result_equivalence:
    of: [fetched, rendered, cached, got]
    fields_must_match: [fetched_at, template_hash, sampling, token_budget]
