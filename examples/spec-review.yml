# Reviews each pull request to a spec's repository. Copy it to .github/workflows/.
name: Review the suite

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

env:
  CONFORMKIT: conformkit # What to give `pip install`: a pinned release, a wheel or a git URL.

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      # The checkout is the pull request merged into its base, so HEAD^ is the base.
      - uses: actions/checkout@v4
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - name: Install
        run: pip install "$CONFORMKIT"

      - name: Compare
        run: |
          # Status 1 only says that the two differ.
          conformkit diff HEAD^ HEAD --driver reference \
            --json "$RUNNER_TEMP/diff.json" --markdown "$RUNNER_TEMP/diff.md" || test $? = 1
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none

      - name: Lint
        run: |
          conformkit lint . --format github
          git diff -z --name-only --diff-filter=A HEAD^ HEAD -- 'spec/*/conformance/*.yaml' |
            xargs -0 -r conformkit lint --strict-homes --format github

      - name: Decide
        env:
          ON_PURPOSE: ${{ contains(github.event.pull_request.labels.*.name, 'weaker-on-purpose') }}
        shell: python
        run: |
          import json, os, pathlib, sys

          diff = json.loads(pathlib.Path(os.environ["RUNNER_TEMP"], "diff.json").read_text())
          faults = [f"{error['id']}: {error['message']}" for error in diff["errors"]]
          if os.environ["ON_PURPOSE"] != "true":
              faults += [f"{case['id']} asserts less than it did." for case in diff["cases"] if case["weaker"]]
          sys.exit("\n".join(faults) or None)
