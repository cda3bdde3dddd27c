# A job and a checkout for each task. With --exit-zero only a fault fails a job; the trajectory has the true ending.
name: Tasks

on: workflow_dispatch

permissions:
  contents: read

jobs:
  task:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        task: [parser, dates, logging]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: npm ci # with headless-runner among the dev dependencies
      - run: >
          npx --no -- headless-runner --task-file "tasks/$TASK.md" --permission-mode accept-edits
          --check "npm test" --require passing --max-cost 2 --exit-zero --atif "$RUNNER_TEMP/$TASK.json"
        env:
          TASK: ${{ matrix.task }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.task }}
          path: ${{ runner.temp }}/${{ matrix.task }}.json
