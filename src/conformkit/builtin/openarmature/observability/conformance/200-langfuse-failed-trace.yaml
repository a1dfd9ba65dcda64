# Harness note for the Langfuse fixtures, which run with the in-memory client of conformance-adapter §6.4:
#
# - `caller_invocation_label`: the label that the caller gives the invocation (observability §8.6).
# - `expected.langfuse_trace`: the one trace that was written, under the field names of observability §8.
#   `observations` and `children` are complete and unordered. `metadata` asserts the keys that it names, and
#   `metadata_absent` lists keys that it lacks. `usage`, and a trace's `input` and `output`, are exact.

state:
  fields:
    draft: {type: string, default: ""}
entry: write
nodes:
  write:
    update: {draft: first}
  review:
    raises: no reviewer
edges:
  - {from: write, to: review}
  - {from: review, to: END}
caller_invocation_label: nightly report

expected_error: {category: node_exception, raised_from: review}
expected:
  langfuse_trace:
    name: nightly report
    output: {final_node: review, status: failed}
    observations:
      - {type: span, name: write, level: DEFAULT, statusMessage: null}
      - {type: span, name: review, level: ERROR, statusMessage: node_exception}
