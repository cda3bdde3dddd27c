name: Headway
description: Run a coding agent that knows when it is stuck. Needs Node.js 20 or later and a model's key in env.
branding:
  icon: compass
  color: blue

inputs:
  task:
    description: What to do.
    required: true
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
    description: The journal's path.
    value: ${{ steps.run.outputs.journal }}
  patch:
    description: The path of the run's changes, for git apply.
    value: ${{ steps.run.outputs.patch }}
  result:
    description: The model's answer. Pass it on through env, never into a script's text.
    value: ${{ steps.run.outputs.result }}

runs:
  using: composite
  steps:
    - name: Build Headway
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm run --silent setup
    - name: Run Headway
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_TASK: ${{ inputs.task }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_PERMISSION_MODE: ${{ inputs.permission-mode }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_PROTECT: ${{ inputs.protect }}
        INPUT_MAX_TURNS: ${{ inputs.max-turns }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_APPEND_SYSTEM_PROMPT: ${{ inputs.append-system-prompt }}
        INPUT_OUTPUT_SCHEMA: ${{ inputs.output-schema }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        out=$(mktemp -d "$RUNNER_TEMP/headway.XXXXXX")
        args=(--journal "$out/journal.jsonl" --patch "$out/changes.patch")
        one() { if [ -n "$2" ]; then args+=("$1$2"); fi; }
        each() { while read -r line; do one "$1" "$line"; done <<< "${2//$'\r'/}"; }
        one --model= "$INPUT_MODEL"
        one --provider= "$INPUT_PROVIDER"
        one --base-url= "$INPUT_BASE_URL"
        one --permission-mode= "$INPUT_PERMISSION_MODE"
        each --allow= "$INPUT_ALLOW"
        each --check= "$INPUT_CHECK"
        each --protect= "$INPUT_PROTECT"
        one --max-turns= "$INPUT_MAX_TURNS"
        one --max-cost= "$INPUT_MAX_COST"
        one --timeout= "$INPUT_TIMEOUT"
        one --append-system-prompt= "$INPUT_APPEND_SYSTEM_PROMPT"
        one --output-schema= "$INPUT_OUTPUT_SCHEMA"
        each '' "$INPUT_ARGS"
        # With exec, the signal of a cancelled job reaches Headway, which then reports.
        exec node "$GITHUB_ACTION_PATH/dist/headless-runner.cjs" run "${args[@]}" - <<< "$INPUT_TASK"
