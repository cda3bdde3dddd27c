# Each night: if the tests fail, fix them and open a pull request.
# Variables: HEADWAY_REPOSITORY (a git URL), HEADWAY_COMMIT (a full hash), HEADWAY_MODEL. Secret: ANTHROPIC_API_KEY.
# In the repository's settings, allow GitHub Actions to create pull requests.
name: Nightly fix

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions: {}
concurrency: nightly-fix
defaults:
  run:
    shell: bash

jobs:
  fix:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      subtype: ${{ steps.fix.outputs.subtype }}
      draft: ${{ steps.fix.outputs.draft }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - name: Run the tests
        id: tests
        run: if ! npm test; then echo 'failed=true' >> "$GITHUB_OUTPUT"; fi
      - name: Install a pinned build of Headway
        if: steps.tests.outputs.failed == 'true'
        env:
          SOURCE: ${{ vars.HEADWAY_REPOSITORY }}
          COMMIT: ${{ vars.HEADWAY_COMMIT }}
        run: |
          [[ $COMMIT =~ ^[0-9a-f]{40}$ ]] || { echo 'HEADWAY_COMMIT must be a full commit hash.' >&2; exit 1; }
          git init --quiet "$RUNNER_TEMP/headway"
          cd "$RUNNER_TEMP/headway"
          git fetch --quiet --depth 1 -- "$SOURCE" "$COMMIT"
          git checkout --quiet "$COMMIT"
          npm run --silent setup
      - name: Install the sandbox
        if: steps.tests.outputs.failed == 'true'
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          # Ubuntu keeps user namespaces from programs without a profile. This machine lasts for one job.
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fix the tests
        id: fix
        if: steps.tests.outputs.failed == 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HEADWAY_MODEL: ${{ vars.HEADWAY_MODEL }}
        run: |
          mkdir "$RUNNER_TEMP/run"
          exec node "$RUNNER_TEMP/headway/dist/headless-runner.cjs" 'npm test fails. Find the cause and fix it.' \
            --permission-mode accept-edits --allow 'bash(npm test*)' --check 'npm test' --require passing \
            --protect 'test/**' --protect package.json --protect .npmrc --protect '.github/**' \
            --sandbox --sandbox-hide ~/.ssh --sandbox-hide ~/.aws --sandbox-hide ~/.docker \
            --max-turns 60 --max-total-tokens 3000000 --timeout 1800 \
            --journal "$RUNNER_TEMP/run/journal.jsonl" --patch "$RUNNER_TEMP/run/changes.patch" \
            --summary "$RUNNER_TEMP/run/summary.md"
      - name: Upload the journal, the patch and the summary
        if: always() && steps.fix.outcome != 'skipped'
        uses: actions/upload-artifact@v4
        with:
          name: headway
          path: ${{ runner.temp }}/run

  # Only this job can write. It has a machine of its own, and runs none of the patched code.
  propose:
    needs: fix
    # A run that met its budget fails its job. If its checks pass, its patch is still proposed, as a draft.
    if: ${{ !cancelled() && (needs.fix.outputs.subtype == 'success' || needs.fix.outputs.draft == 'true') }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: headway
          path: ${{ runner.temp }}/run
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          DRAFT: ${{ needs.fix.outputs.draft }}
        run: |
          [ -s "$RUNNER_TEMP/run/changes.patch" ] || { echo 'The tests passed without a change.'; exit 0; }
          branch="headway/fix-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git apply --cached "$RUNNER_TEMP/run/changes.patch"
          git -c user.name=Headway -c user.email=headway@example.invalid commit --quiet -m 'Fix the failing tests'
          gh auth setup-git
          git push --quiet origin "HEAD:refs/heads/$branch"
          {
            echo "A model wrote this. Journal: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
            head -c 60000 "$RUNNER_TEMP/run/summary.md" # A body holds 65,536 characters.
          } > "$RUNNER_TEMP/body.md"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title 'Fix the failing tests' \
            --draft="$DRAFT" --body-file "$RUNNER_TEMP/body.md"
