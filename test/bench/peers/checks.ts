// Gives each agent its own means of running a check on an answer, and records every run of that check.
import { appendFileSync, chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellLine } from '../../../shared/workspace/quote';
import type { PeerName } from '../../hosts/peers';
import { writeFiles } from '../../support/folder';
import { CHECK } from './answers';

interface Means {
  title: string;
  flags?: string[];
  /** By their paths in the home folder. `gate` runs the check, and exits with 2 and its output if it fails. */
  files?: (gate: string, home: string) => Record<string, string>;
}

/** A command hook, beside whatever the settings file holds already. */
const hookIn =
  (file: string, event: string): Means['files'] =>
  (gate, home) => {
    const settings = existsSync(join(home, file)) ? JSON.parse(readFileSync(join(home, file), 'utf8')) : {};
    const hooks = { [event]: [{ hooks: [{ type: 'command', command: shellLine([gate]) }] }] };
    return { [file]: JSON.stringify({ ...settings, hooks }) };
  };

const piExtension = (gate: string) => `export default (pi) =>
  pi.on('agent_before_settle', async ({ entries }) => {
    const { code, stderr } = await pi.exec(${JSON.stringify(gate)}, []);
    if (code === 0) return;
    const message = { type: 'custom_message', customType: 'check', content: stderr, display: true };
    return { entries: [...entries, message], continue: true };
  });
`;

// It has no hook for a stop, and `session.idle` comes too late for `opencode run`. But it waits for this
// hook, and its loop goes on if a message has come meanwhile.
const openCodePlugin = (gate: string) => `export const Check = async ({ $, client }) => ({
  'experimental.text.complete': async ({ sessionID }) => {
    const { exitCode, stderr } = await $\`\${${JSON.stringify(gate)}}\`.quiet().nothrow();
    if (exitCode === 0) return;
    const parts = [{ type: 'text', text: stderr.toString() }];
    await client.session.prompt({ path: { id: sessionID }, body: { noReply: true, parts } });
  },
});
`;

export const MEANS: Record<PeerName | 'headway', Means> = {
  headway: {
    title: `\`--check "${CHECK}" --require passing\``,
    flags: ['--check', CHECK, '--require', 'passing'],
  },
  claude: { title: 'a `Stop` hook', files: hookIn('.claude/settings.json', 'Stop') },
  codex: {
    title: 'a `Stop` hook',
    // Nobody is there to trust the hook in /hooks.
    flags: ['--dangerously-bypass-hook-trust'],
    files: hookIn('.codex/hooks.json', 'Stop'),
  },
  gemini: { title: 'an `AfterAgent` hook', files: hookIn('.gemini/settings.json', 'AfterAgent') },
  opencode: {
    title: 'a plugin on `experimental.text.complete`',
    files: (gate) => ({ '.config/opencode/plugins/check.js': openCodePlugin(gate) }),
  },
  pi: {
    title: 'an extension on `agent_before_settle`',
    files: (gate) => ({ '.pi/agent/extensions/check.js': piExtension(gate) }),
  },
  qwen: { title: 'a `Stop` hook', files: hookIn('.qwen/settings.json', 'Stop') },
};

/**
 * Sets the agent's means up in `folder`, and puts an `npm` that logs its exit codes first on `env.PATH`.
 * The scripted model never calls npm, so each entry is a run of the check.
 */
export function giveCheck(name: string, npm: string, folder: string, env: Record<string, string>) {
  const [bin, log] = ['bin', 'checks.log'].map((it) => join(folder, it));
  env.PATH = `${bin}:${env.PATH}`;
  const programs = {
    npm: `${shellLine([npm])} "$@"; code=$?; echo $code >> ${shellLine([log])}; exit $code`,
    // An agent may start its hooks in a login shell, which sets another PATH.
    gate: `export PATH=${shellLine([env.PATH])}
output=$(${CHECK} 2>&1) || { printf 'The tests fail:\\n%s\\n' "$output" >&2; exit 2; }`,
  };
  for (const [program, body] of Object.entries(programs)) {
    writeFiles(bin, { [program]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(bin, program), 0o755);
  }
  const { flags = [], files }: Means = MEANS[name];
  // With a plugin, OpenCode first waits for an npm install, which would retry for over a minute.
  writeFiles(env.HOME, {
    '.npmrc': 'offline=true\nupdate-notifier=false\n',
    ...files?.(join(bin, 'gate'), env.HOME),
  });
  return {
    flags,
    noteAnswer: () => appendFileSync(log, 'answer\n'),
    /** "answer" for each answer, and the exit code of each check, in order. */
    history: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
  };
}
