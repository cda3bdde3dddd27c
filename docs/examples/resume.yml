# If the first job runs out of budget, a second one goes on from its journal and its patch.
name: Fix in two jobs

on: workflow_dispatch

permissions:
  contents: read

jobs:
  first:
    runs-on: ubuntu-latest
    outputs:
      subtype: ${{ steps.headway.outputs.subtype }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: npm ci # with headless-runner among the dev dependencies
      - id: headway
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HEADWAY_MODEL: ${{ vars.HEADWAY_MODEL }}
        run: |
          npx --no -- headless-runner 'npm test fails. Find the cause and fix it.' \
            --permission-mode accept-edits --allow 'bash(npm test*)' --check 'npm test' --require passing \
            --max-turns 30 --journal "$RUNNER_TEMP/run/journal.jsonl" --patch "$RUNNER_TEMP/run/1.patch" ||
            [ $? = 6 ] # Out of budget, which the second job takes up.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: first
          path: ${{ runner.temp }}/run

  second:
    needs: first
    if: needs.first.outputs.subtype == 'error_budget'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5 # The same commit, so that git has the files as the first job found them.
        with:
          persist-credentials: false
      - run: npm ci # Before the patch, which a model wrote.
      - uses: actions/download-artifact@v5
        with:
          name: first
          path: ${{ runner.temp }}/run
      - run: git apply --allow-empty "$RUNNER_TEMP/run/1.patch"
      - env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HEADWAY_MODEL: ${{ vars.HEADWAY_MODEL }}
        run: |
          npx --no -- headless-runner 'Go on.' --resume "$RUNNER_TEMP/run/journal.jsonl" \
            --permission-mode accept-edits --allow 'bash(npm test*)' --check 'npm test' --require passing \
            --max-turns 60 --journal "$RUNNER_TEMP/run/journal.jsonl" --patch "$RUNNER_TEMP/run/2.patch"
      - uses: actions/upload-artifact@v4 # The whole change is 1.patch, then 2.patch.
        if: always()
        with:
          name: second
          path: ${{ runner.temp }}/run
