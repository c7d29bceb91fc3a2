# Copy this to .github/workflows/rehearse.yml.
name: rehearse
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  # Pin a version here: shards made by different versions do not merge.
  REHEARSE: github.com/rehearse/rehearse/cmd/rehearse@latest

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --base reads the history
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install "$REHEARSE"
      - name: Prove one share
        continue-on-error: true # the verdict job decides
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          BASE: ${{ github.event.pull_request.base.sha || github.sha }}
        run: rehearse prove --shard "$SHARD" --base "$BASE"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: .local/workflow-tests/
          include-hidden-files: true
          if-no-files-found: error

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install "$REHEARSE"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          # Outside the checkout, where the shards' copies would pass for sources.
          path: ${{ runner.temp }}/shards
      - name: Merge the shards
        run: >-
          rehearse verify "$RUNNER_TEMP"/shards/*/receipt.json --annotations
          --summary "$GITHUB_STEP_SUMMARY" --junit .local/junit.xml --stryker .local/mutation.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: proof
          path: .local/
          include-hidden-files: true
