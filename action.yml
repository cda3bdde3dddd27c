name: Headway
description: Run a coding agent that knows when it is stuck and shows when it is done, or prove a pull request. Needs Node 20+.
branding:
  icon: compass
  color: blue

inputs:
  command:
    description: run (a model does the task, with its key in env) or proof (no model; judge the checkout's change).
    default: run
  task:
    description: What to do. Needed for run.
  base:
    description: For proof, the ref that the change is judged against. By default, the pull request's base branch.
  model:
    description: The model's name.
  provider:
    description: By default, found from the environment.
  base-url:
    description: The address of the model's server.
  permission-mode:
    description: default (reads only), accept-edits, plan or bypass.
  allow:
    description: Rules for calls that may run, one a line.
  check:
    description: Commands that must pass after the last write, one a line.
  protect:
    description: Globs of files that must end the run as they began it, one a line.
  sandbox:
    description: For run, true confines commands and checks, without network. On Linux it needs bubblewrap.
    default: 'false'
  sandbox-hide:
    description: Folders and files that the sandbox hides, one a line. Give the defaults again to keep them.
    default: |
      ~/.ssh
      ~/.aws
      ~/.azure
      ~/.config/gcloud
      ~/.config/gh
      ~/.docker
      ~/.kube
      ~/.netrc
  require:
    description: The lowest level of proof that passes the step. One of proven, passing and doubtful.
  max-turns:
    description: The most model replies.
  max-cost:
    description: The most US dollars. Needs a known price.
  timeout:
    description: The most seconds.
  append-system-prompt:
    description: Text to add to the system prompt.
  output-schema:
    description: A file with a JSON Schema that the answer must fit.
  working-directory:
    description: The workspace.
    default: .
  args:
    description: More arguments of headless-runner, one a line, such as --guard=advise.

outputs:
  subtype:
    description: The ending, such as success or error_stuck.
    value: ${{ steps.run.outputs.subtype }}
  is-error:
    description: true or false.
    value: ${{ steps.run.outputs.is-error }}
  draft:
    description: true if the run met its budget, but left a change whose proof reaches require (by default passing).
    value: ${{ steps.run.outputs.draft }}
  proof:
    description: The level of proof. One of proven, passing, doubtful, failing and unchecked.
    value: ${{ steps.run.outputs.proof || steps.verdict.outputs.proof }}
  concerns:
    description: The kinds of the proof's concerns, with commas between them.
    value: ${{ steps.run.outputs.concerns || steps.verdict.outputs.concerns }}
  cost:
    description: US dollars. Empty if the model's price is unknown.
    value: ${{ steps.run.outputs.cost }}
  turns:
    description: The number of model replies.
    value: ${{ steps.run.outputs.turns }}
  session-id:
    description: For --resume.
    value: ${{ steps.run.outputs.session-id }}
  journal:
    description: The journal's path. Another job can give it to --resume.
    value: ${{ steps.run.outputs.journal }}
  patch:
    description: The path of the run's changes, for git apply.
    value: ${{ steps.run.outputs.patch }}
  summary:
    description: The path of the run's summary in Markdown, for a pull request's body.
    value: ${{ steps.run.outputs.summary }}
  result:
    description: The model's answer. Pass it on through env, never into a script's text.
    value: ${{ steps.run.outputs.result }}

runs:
  using: composite
  steps:
    - name: Build Headway
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: |
        [[ $INPUT_COMMAND:${INPUT_SANDBOX:-false} =~ ^run:true$|:false$ ]] ||
          { echo '::error title=Headway::sandbox must be false, or true with the command run.'; exit 2; }
        [[ $INPUT_COMMAND =~ ^(run|proof)$ ]] || { echo '::error title=Headway::command must be run or proof.'; exit 2; }
        cd "$GITHUB_ACTION_PATH"
        npm run --silent setup
    - name: Run Headway
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_PERMISSION_MODE: ${{ inputs.permission-mode }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_PROTECT: ${{ inputs.protect }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_SANDBOX_HIDE: ${{ inputs.sandbox-hide }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_MAX_TURNS: ${{ inputs.max-turns }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_APPEND_SYSTEM_PROMPT: ${{ inputs.append-system-prompt }}
        INPUT_OUTPUT_SCHEMA: ${{ inputs.output-schema }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        out=$(mktemp -d "$RUNNER_TEMP/headway.XXXXXX")
        headway=$GITHUB_ACTION_PATH/dist/headless-runner.cjs
        args=()
        one() { if [ -n "$2" ]; then args+=("$1$2"); fi; }
        each() { while read -r line; do one "$1" "$line"; done <<< "${2//$'\r'/}"; }
        each --check= "$INPUT_CHECK"
        each --protect= "$INPUT_PROTECT"
        one --require= "$INPUT_REQUIRE"

        # With exec, the signal of a cancelled job reaches Headway, which then tidies up and reports.
        if [ "$INPUT_COMMAND" = proof ]; then
          fail() { echo "::error title=Headway::$1"; exit 2; }
          base=${INPUT_BASE:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}
          [ -n "$base" ] || fail 'Outside a pull request, proof needs the input base.'
          if [ "$(git rev-parse --is-shallow-repository)" = true ] && ! git merge-base --end-of-options HEAD "$base" &> /dev/null; then
            git fetch --quiet --unshallow origin '+refs/heads/*:refs/remotes/origin/*' ||
              fail 'The checkout does not reach back to the base. Give actions/checkout fetch-depth: 0.'
          fi
          each '' "$INPUT_ARGS"
          echo "proof-folder=$out" >> "$GITHUB_OUTPUT"
          exec node "$headway" proof "${args[@]}" --base="$base" --summary="$out/summary.md" --output-format=json > "$out/proof.json"
        fi

        args+=(--journal "$out/journal.jsonl" --patch "$out/changes.patch" --summary "$out/summary.md")
        one --model= "$INPUT_MODEL"
        one --provider= "$INPUT_PROVIDER"
        one --base-url= "$INPUT_BASE_URL"
        one --permission-mode= "$INPUT_PERMISSION_MODE"
        each --allow= "$INPUT_ALLOW"
        if [ "$INPUT_SANDBOX" = true ]; then
          args+=(--sandbox)
          each --sandbox-hide= "$INPUT_SANDBOX_HIDE"
        fi
        one --max-turns= "$INPUT_MAX_TURNS"
        one --max-cost= "$INPUT_MAX_COST"
        one --timeout= "$INPUT_TIMEOUT"
        one --append-system-prompt= "$INPUT_APPEND_SYSTEM_PROMPT"
        one --output-schema= "$INPUT_OUTPUT_SCHEMA"
        each '' "$INPUT_ARGS"
        exec node "$headway" run "${args[@]}" - <<< "$INPUT_TASK"
    - name: Report the proof
      id: verdict
      if: always() && inputs.command == 'proof'
      shell: bash
      env:
        FOLDER: ${{ steps.run.outputs.proof-folder }}
      run: |
        # Without a verdict, the step before has said why.
        [ -n "$FOLDER" ] && [ -s "$FOLDER/proof.json" ] || exit 0
        tee -a "$GITHUB_STEP_SUMMARY" < "$FOLDER/summary.md"
        node -e '
          const { level, concerns } = JSON.parse(fs.readFileSync(0, "utf8"));
          console.log("proof=%s\nconcerns=%s", level, [...new Set(concerns.map(({ kind }) => kind))].join());
        ' < "$FOLDER/proof.json" >> "$GITHUB_OUTPUT"
