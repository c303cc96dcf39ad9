# Gates a repository's word vectors. Copy this file to .github/workflows/wordbench.yml.
#
# It expects wordbench in requirements.txt, and two more things in the repository:
#   wordbench.toml   the corpus, embedders and tasks, and a [check] table for any limits
#   baseline/        made by: wordbench run wordbench.toml --out candidate
#                             wordbench check --baseline baseline --candidate candidate --accept
name: wordbench

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      WORDBENCH_CACHE: ${{ github.workspace }}/.wordbench-cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install -r requirements.txt

      # Entries are keyed by content, so an old cache saves time and never changes a result.
      - uses: actions/cache@v4
        with:
          path: .wordbench-cache
          key: wordbench-${{ github.sha }}
          restore-keys: wordbench-

      # For vectors that an earlier step has trained: wordbench eval model.vec --out candidate
      - name: Train and score
        run: wordbench run wordbench.toml --out candidate

      - name: Check against the baseline
        run: >-
          wordbench check --baseline baseline --candidate candidate --config wordbench.toml
          --junit wordbench-junit.xml --markdown wordbench-summary.md

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('wordbench-summary.md') != '' }}
        run: cat wordbench-summary.md >> "$GITHUB_STEP_SUMMARY"

      # To take an intended change, download this and run check with --accept on its candidate folder.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: wordbench
          path: |
            candidate/**/*.record.json
            wordbench-junit.xml
