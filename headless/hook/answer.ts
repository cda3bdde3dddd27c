// One event of another agent in, our answer out. It runs when its bundle is loaded.
import { join } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { hash } from '../../shared/guard/keys';
import { GUARD_TAG } from '../../shared/guard/words';
import { messageOf } from '../../shared/protocol/errors';
import { redactor } from '../../shared/workspace/secrets';
import { EXIT_USAGE } from '../exit-codes';
import { clipped, clippedDeep } from './clip';
import { dialectOf } from './dialects';
import { handle, sessionId } from './session';
import { guardSettings } from './settings';
import type { Signal } from './signal';
import { readPayload, say } from './stdio';

/** Of each text in a call or a result, the guard reads this much. */
const JUDGED = 64_000;

/** Some hosts hand our own objection to the model as a prompt, which must not start the count of answers again. */
const withoutEcho = (signal: Signal): Signal =>
  signal.kind === 'prompt' && signal.text.includes(`${GUARD_TAG} You are not done.`)
    ? { ...signal, kind: 'news' }
    : signal;

async function answer(source: string, args: string[]): Promise<object | undefined> {
  const startedAt = Date.now() - process.uptime() * 1000;
  const payload = readPayload();
  const dialect = dialectOf(source, payload);
  const read = dialect.read(payload);
  if (!read) return undefined;
  const checks = args.some((word) => /^--check(?:=|$)/.test(word)) ? await import('./checks') : undefined;
  const variant = checks ? String(hash(JSON.stringify(args))) : '';
  const raw = withoutEcho(read);
  const { agent } = dialect;
  const home = headwayHome(process.env);
  const folder = join(home, 'hooks');
  const root = raw.cwd ?? process.cwd();
  const settings = await guardSettings(home, folder, root);
  // Redacted first, since a cut could leave half of a secret.
  const redact = redactor(process.env);
  const signal = { ...clippedDeep(raw, (text) => clipped(redact(text), JUDGED)), session: raw.session };
  const found = await checks?.runChecks(raw, payload, {
    args,
    variant,
    home,
    folder,
    root,
    id: sessionId(agent, raw),
  });
  const checked = clippedDeep(found, redact);
  const decision = handle(signal, {
    home,
    folder,
    agent,
    source,
    variant,
    root,
    settings,
    startedAt,
    checked,
  });
  const output =
    decision &&
    (signal.kind === 'stop'
      ? checks?.rejection(decision.words, agent, payload)
      : dialect.answer(decision, signal, payload));
  if (!checked?.message) return output;
  say(2, checked.message);
  return { ...output, systemMessage: checked.message };
}

const [, , , agent = '', action = ''] = process.argv;
if (/^(?:un)?install$/.test(action)) {
  say(2, `headless-runner: The action goes first: hook ${action} ${agent}`);
  process.exitCode = EXIT_USAGE;
} else {
  // A fault of ours never blocks the host: the exit code stays 0, and the answer decides nothing.
  void answer(agent, process.argv.slice(4))
    .catch((error: unknown) => say(2, `Headway's guard skipped this event: ${messageOf(error)}`))
    .then((output) => say(1, JSON.stringify(output ?? {})));
}
