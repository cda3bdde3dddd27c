import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WORKSPACE_CONFIG } from '../../shared/config/load';
import { causeOf } from '../../shared/protocol/causes';
import { codeOf, UsageError } from '../../shared/protocol/errors';
import { testCommand } from '../../shared/workspace/test-command';

/** A copy beside the config, since the package lies somewhere else on each machine of a team. */
const SCHEMA = 'config.schema.json';

const template = (
  check: string | undefined,
): string => `// Headway's settings for this project. \`headless-runner config\` shows those in force.
// Checks and allow rules run programs, so they need --trust-workspace, or Workspace Trust in the editor.
{
  "$schema": "./${SCHEMA}",

  // A run succeeds only if these commands pass after its last edit.
  "checks": ${JSON.stringify(check ? [check] : [])},

  "permissions": {
    // Calls that run without asking, such as "bash(npm run lint*)" or "edit_file(src/**)".
    "allow": [],
    // Calls that never run, in any mode, such as "bash(git push*)".
    "deny": []
  },

  "sandbox": {
    // Out of reach once the sandbox is on: pass --sandbox, or add "enabled": true.
    "hide": ["~/.ssh", "~/.aws", "~/.gnupg", "~/.kube", "~/.config/gh", "~/.config/gcloud"]
  }
}
`;

/** False if something is there already. */
function create(path: string, text: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'open') return false;
    throw new UsageError(`Cannot write ${path}: ${causeOf(error)}.`);
  }
}

export function writeFirstConfig(
  root: string,
  schema: string,
): { path: string; checks: string[]; message: string } {
  const [path, check] = [join(root, WORKSPACE_CONFIG), testCommand(root)];
  if (!create(path, template(check)))
    throw new UsageError(`${path} exists, and is left as it is. To see its effect: headless-runner config`);
  create(join(dirname(path), SCHEMA), schema);
  const lines = [
    `Wrote ${WORKSPACE_CONFIG}. Editors complete it from ${SCHEMA} beside it.`,
    check
      ? `Its check is: ${check}`
      : 'No test command was found. Put yours in "checks", so that a run has to prove its work.',
    'A run needs --trust-workspace to use these checks, and refuses to start without them:',
    '  headless-runner "Make the tests pass" --trust-workspace --permission-mode accept-edits',
  ];
  return { path, checks: check ? [check] : [], message: lines.join('\n') };
}
