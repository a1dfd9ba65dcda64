- cases:
    retrieval-provider/043-embed-openai-chunk-and-stitch::multi_input_over_token_chunk_sent_whole_not_token_sub_chunked: '82c954a0f27de4b6'
  reason: >-
    `token_sub_chunker_would_issue_two_requests_and_fail` says what another, wrong implementation would do, so nothing
    that the one under test does can make it false. The patch withdraws it. The case still asserts a single request.
  evidence: conformance-adapter §5.9 defines an invariant as a check against the executed outcome.
  patch:
    - {op: remove, path: /expected/invariants/token_sub_chunker_would_issue_two_requests_and_fail}
