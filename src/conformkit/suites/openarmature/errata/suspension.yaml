- cases:
    suspension/004-resume-invalid-record::resume_unknown_invocation_id_raises_record_invalid: 'b736f0c06dbc41a6'
    suspension/004-resume-invalid-record::resume_never_existed_invocation_id_raises_record_invalid: 'd1bf6d5261953dd8'
  reason: >-
    `resume_covers_completed_and_never_existed_cases` says which two cases the file holds. No behaviour of an
    implementation can make it false, so the patch withdraws it. Each case still asserts `suspension_record_invalid`.
  evidence: >-
    conformance-adapter §5.9 defines an invariant as a check against the executed outcome.
  patch:
    - {op: remove, path: /invariants/resume_covers_completed_and_never_existed_cases}

- cases:
    suspension/007-suspend-in-fan-out-collect-rejected::collect_mode_fan_out_suspend_raises_unsupported_context: 'f91878470d4d2dcc'
  reason: >-
    The fan-out has no `collect_field`, so the graph cannot be built and never reaches `suspend()`. The patch collects
    the subgraph's only field.
  evidence: >-
    pipeline-utilities §9 lists `collect_field` with no default, and §9.3 reads each instance's result from it.
  patch:
    - {op: add, path: /nodes/fan_out/fan_out/collect_field, value: item_idx}
