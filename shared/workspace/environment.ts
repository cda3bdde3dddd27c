import { looksSecret } from './secrets';

/** Nobody can answer a pager, an editor or a prompt. */
const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  AWS_PAGER: '',
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  GH_PROMPT_DISABLED: '1',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  // Python would hold its output back from a pipe, and lose it in a timeout.
  PYTHONUNBUFFERED: '1',
};

/** These may hold a login, which is redacted, but without them the network or all of git fails. */
const INDISPENSABLE = /^((HTTPS?|ALL)_PROXY|GIT_CONFIG_(KEY|VALUE)_\d+)$/i;

/** Files by which a step sets the outputs, variables and programs of later steps, which may hold a token. */
const STEERS_THE_JOB = /^GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$/;

/** What a command inherits. */
export function commandEnvironment(env: NodeJS.ProcessEnv, passEnv: string[]): NodeJS.ProcessEnv {
  const fold = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name);
  const passed = new Set(passEnv.map(fold));
  const kept = Object.entries(env).filter(
    ([name, value = '']) =>
      passed.has(fold(name)) ||
      INDISPENSABLE.test(name) ||
      !(STEERS_THE_JOB.test(name) || looksSecret(name, value)),
  );
  return { ...Object.fromEntries(kept), ...UNATTENDED };
}
