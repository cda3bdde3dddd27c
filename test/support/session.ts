import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Session } from '../../shared/host/session';
import { NO_USAGE } from '../../shared/protocol/stream';
import { configWith } from './config';
import { folderWith } from './folder';

export const say = (text) => ({ text });
export const done = say('Done.');
export const call = (name, args = {}) => ({ calls: [{ name, args }] });
export const batch = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
export const bash = (command, more = {}) => call('bash', { command, ...more });
export const read = (path) => call('read_file', { path });
export const write = (path, content) => call('write_file', { path, content });
export const todo = (content, status) => call('todo_write', { todos: [{ content, status }] });
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
export const REPORT = 'Here is where I stopped.';

/** An in-process model. `script` is a list of replies, whose last repeats, or `(request, turn) => reply`. */
export function scriptedProvider(script, { answersAll = false } = {}) {
  const requests = [];
  let turn = 0;
  const next = (request) =>
    Array.isArray(script) ? script[Math.min(++turn, script.length) - 1] : script(request, ++turn);
  async function reply(raw, { onDelta }) {
    const request = { ...raw, messages: [...raw.messages], toolNames: raw.tools.map(({ name }) => name) };
    const news = request.messages.slice(
      request.messages.findLastIndex(({ role }) => role === 'assistant') + 1,
    );
    request.news = news.map(({ text }) => text).join('\n');
    requests.push(request);
    const {
      text = '',
      calls = [],
      stop = 'end',
      tokens = 100,
    } = request.toolsOff && !answersAll ? say(REPORT) : await next(request);
    const usage = { ...NO_USAGE, input_tokens: tokens, output_tokens: 10 };
    if (text && onDelta({ kind: 'text', text }) === 'cut')
      return { text, reasoning: [], calls: [], stop: 'cut', usage };
    const asText = (args) => (typeof args === 'string' ? args : JSON.stringify(args));
    return {
      text,
      reasoning: [],
      stop,
      usage,
      calls: calls.map(({ id = '', name, args }) => ({ id, name, arguments: asText(args) })),
    };
  }
  return { name: 'scripted', model: 'scripted', requests, reply };
}

/** A real session, with real tools in a fresh folder, under `bypass` unless the config says otherwise. */
export async function openSession(
  script,
  { files, root = folderWith(files), config = {}, env = {}, answersAll, capabilities, ...options } = {},
) {
  const provider = {
    ...scriptedProvider(script, { answersAll }),
    capabilities: async () => capabilities ?? {},
  };
  const events = [];
  const session = await Session.open({
    id: 'test',
    root,
    provider,
    store: folderWith(),
    env: { ...process.env, ...env },
    config: configWith({ ...config, permissions: { mode: 'bypass', ...config.permissions } }),
    ...options,
    onEvent: (event) => {
      events.push(event);
      options.onEvent?.(event);
    },
  });
  return {
    session,
    root,
    events,
    requests: provider.requests,
    of: (type) => events.filter((event) => event.type === type),
    file: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined),
    run: (text = 'Do the task.', signal = new AbortController().signal) => session.run({ text }, signal),
  };
}

export async function runSession(script, options = {}) {
  const opened = await openSession(script, options);
  return { ...opened, result: await opened.run().finally(() => opened.session.close()) };
}

/** Someone who gives the listed answers in turn, and notes what they were asked. */
export function personWho(answers = {}) {
  const asked = [];
  const answer = (kind) => async (question) => {
    asked.push([kind, question]);
    if (!answers[kind]?.length) throw new Error(`unexpected ${kind}`);
    return answers[kind].shift();
  };
  return {
    asked,
    ask: answer('ask'),
    approve: answer('approve'),
    reviewPlan: answer('reviewPlan'),
    pause: answer('pause'),
  };
}
