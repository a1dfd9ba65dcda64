state: {fields: {}}
entry: tag
edges:
  - {from: tag, to: END}
expected: {augment_rejects_at_call_site: true}

cases:
  - name: a_mixed_array
    nodes:
      tag: {augment_metadata: {tenant: acme, tags: [new, 1]}}
  - name: a_mapping
    nodes:
      tag: {augment_metadata: {tenant: acme, plan: {tier: gold}}}
  - name: a_null
    nodes:
      tag: {augment_metadata: {tenant: acme, plan: null}}
  - name: the_runtimes_prefix
    nodes:
      tag: {augment_metadata: {tenant: acme, openarmature.plan: gold}}
  - name: the_genai_prefix
    nodes:
      tag: {augment_metadata: {tenant: acme, gen_ai.plan: gold}}
  - name: a_reserved_name
    nodes:
      tag: {augment_metadata: {tenant: acme, finish_reason: done}}
