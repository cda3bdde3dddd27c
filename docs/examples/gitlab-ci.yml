# In a scheduled pipeline: if the tests fail, fix them and open a merge request.
# Variables: HEADWAY_REPOSITORY (a git URL), HEADWAY_COMMIT (a full hash), HEADWAY_MODEL, ANTHROPIC_API_KEY (masked).
# PUSH_TOKEN is a project access token with write_repository. Give it the environment scope headway-propose,
# or GitLab hands it to every job.
stages: [fix, propose]

fix:
  stage: fix
  image: node:22
  timeout: 1h
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - npm ci
    - if npm test; then exit 0; fi
    - |
      [[ $HEADWAY_COMMIT =~ ^[0-9a-f]{40}$ ]] || { echo 'HEADWAY_COMMIT must be a full commit hash.' >&2; exit 1; }
      headway=$(mktemp -d)
      git -C "$headway" init --quiet
      git -C "$headway" fetch --quiet --depth 1 -- "$HEADWAY_REPOSITORY" "$HEADWAY_COMMIT"
      git -C "$headway" checkout --quiet "$HEADWAY_COMMIT"
      npm --prefix "$headway" run --silent setup
    - |
      # Artifacts must lie in the checkout. Ignored, they are no part of the agent's work.
      mkdir -p headway-run
      echo '*' > headway-run/.gitignore
      status=0
      node "$headway/dist/headless-runner.cjs" 'npm test fails. Find the cause and fix it.' \
        --permission-mode accept-edits --allow 'bash(npm test*)' --check 'npm test' --require passing \
        --protect 'test/**' --protect package.json --protect .npmrc --protect .gitlab-ci.yml \
        --max-turns 60 --max-total-tokens 3000000 --timeout 1800 --output-format json \
        --journal headway-run/journal.jsonl --patch headway-run/changes.patch --summary headway-run/summary.md \
        > "$headway/result.json" || status=$?
      # A run that met its budget is still proposed, as a draft, if its proof reaches the level of --require.
      if [ "$status" = 6 ] && node -e '
        const { proof } = JSON.parse(fs.readFileSync(0, "utf8"));
        process.exit(["proven", "passing"].includes(proof?.level) ? 0 : 1);
      ' < "$headway/result.json"; then
        touch headway-run/draft
      elif [ "$status" != 0 ]; then
        exit "$status"
      fi
  artifacts:
    when: always
    paths: [headway-run/journal.jsonl, headway-run/changes.patch, headway-run/summary.md, headway-run/draft]

# Only this job can write. It runs after the checks have passed, and runs none of the patched code.
propose:
  stage: propose
  image: node:22
  needs: [fix]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  environment:
    name: headway-propose
    action: access
  script:
    - if [ ! -s headway-run/changes.patch ]; then exit 0; fi
    - git apply --cached headway-run/changes.patch
    - git -c user.name=Headway -c user.email=headway@example.invalid commit --quiet -m 'Fix the failing tests'
    - |
      # A push option is one line of under 64 KiB, in which GitLab reads \n as a line break. So the text's own \n
      # gets an unseen character, and a line that could be a quick action gets a space.
      summary=$(node -e '
        const text = fs.readFileSync(0, "utf8").replaceAll("\\n", "\\\u2060n").replace(/^\//gm, " /");
        console.log(Buffer.from(text.replaceAll("\n", "\\n")).toString("utf8", 0, 60000));
      ' < headway-run/summary.md)
      options=(-o "merge_request.description=A model wrote this. Journal: $CI_PIPELINE_URL\n\n$summary")
      if [ -e headway-run/draft ]; then options+=(-o merge_request.draft); fi
      # shellcheck disable=SC2016 # Git's own shell reads the token, so that it is in no argument.
      git -c credential.helper= -c 'credential.helper=!f() { echo username=headway; echo "password=$PUSH_TOKEN"; }; f' \
        push --quiet -o merge_request.create -o "merge_request.target=$CI_COMMIT_REF_NAME" \
        "${options[@]}" "$CI_PROJECT_URL.git" "HEAD:refs/heads/headway/fix-$CI_JOB_ID"
