import { type Script, type ScriptedReply, startModelServer } from '../../support/model-server';

export const call = (name: string, args: object): ScriptedReply => ({ calls: [{ name, args }] });

export const edit = (path: string, old_string: string, new_string: string) =>
  call('edit_file', { path, old_string, new_string });

/** One server for many tests, as the editor's settings name one address. `play` gives the requests that follow. */
export async function startStage() {
  let script: Script = [];
  const server = await startModelServer((request, turn) =>
    Array.isArray(script) ? (script[turn - 1] ?? script.at(-1)) : script(request, turn),
  );
  const baseUrl = `${server.url}/v1`;
  return {
    baseUrl,
    /** The editor's settings that choose this server. */
    settings: { 'headway.provider': 'openai', 'headway.baseUrl': baseUrl, 'headway.model': 'scripted' },
    close: server.close,
    play(next: Script) {
      script = next;
      server.requests.length = 0;
      return server.requests;
    },
  };
}

/** Holds a command in a git folder until the test lets it go, by way of files that are not tracked. */
export const HELD = {
  command: 'touch .git/started; until [ -e .git/go ]; do sleep 0.05; done; rm .git/started .git/go',
  started: '.git/started',
  release: 'touch .git/go',
};
