- cases:
    llm-provider/079-managed-anthropic-stop-merge::extras_stop_sequences_merges_with_declared: '2dda7ef9a52efaa2'
  reason: >-
    `no_scalar_string_coercion_on_anthropic` cannot be observed. The case's extra is a list, so a mapping that coerces
    a string sends the same request as one that does not.
  evidence: The fixture's header says that it "deliberately exercises only array-valued extras".
  patch:
    - {op: remove, path: /expected/invariants/no_scalar_string_coercion_on_anthropic}
