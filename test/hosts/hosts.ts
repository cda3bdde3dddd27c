// The agents that take our hook, each with the model that it picks by itself, and so with that model's tools.
import { type Agent, MODEL, PEERS } from './peers';
import type { Call } from './protocols';

/** One script that runs the commands in turn, and prints what each returns. */
export const codexScript = (...commands: string[]): Call => ({
  name: 'exec',
  args: commands.map((cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`).join('\n'),
});

const inScript = ({ args }: Call): Call => codexScript((args as { cmd: string }).cmd);

export const HOST_AGENTS: Record<string, Agent> = {
  claude: PEERS.claude,
  codex: {
    ...PEERS.codex,
    files: (url) => ({
      '.codex/config.toml': PEERS.codex.files(url)['.codex/config.toml'].replace(`model = "${MODEL}"\n`, ''),
    }),
    shell: (command) => codexScript(command),
    read: (path) => inScript(PEERS.codex.read(path)),
    edit: (...change) => inScript(PEERS.codex.edit(...change)),
  },
  gemini: PEERS.gemini,
};
