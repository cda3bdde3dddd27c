# On each pull request, whoever wrote it: do the tests pass, and was none of them dodged? It needs no model and no secret.
name: Proof

on: pull_request # Never pull_request_target: the checks run the pull request's code.

permissions:
  contents: read

jobs:
  proof:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The base branch, back to where the change left it.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - uses: OWNER/REPOSITORY@COMMIT # Where you keep Headway.
        with:
          command: proof
          check: npm test
          require: passing
