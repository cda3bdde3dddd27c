// Gives an agent a subfolder's instructions once its calls have touched a file there.
import { quotedWords } from '../instructions/invocation';
import { wordsOf } from '../tools/masks';
import type { Agent } from './agent';

const MAX_WORDS = 200;
const ENTERED = /(?:^|[\s;&|(])(?:cd|pushd|-C)\s+("[^"]*"|'[^']*'|[^\s;&|)]+)/g;

/** The paths that a command may name. A bare word counts only where it is entered: `npm test` names no folder. */
export function pathsNamedBy(command: string): string[] {
  const entered = [...command.matchAll(ENTERED)].flatMap(([, folder = '']) => quotedWords(folder));
  const words = [...wordsOf(command), ...quotedWords(command)];
  const named = [...new Set(words.filter((word) => /[\\/]/.test(word)))].slice(0, MAX_WORDS);
  const [start] = entered;
  return [...entered, ...named, ...(start === undefined ? [] : named.map((path) => `${start}/${path}`))];
}

/** Appends them to the history, so the provider's prompt cache holds. */
export function instruct({ name, run, state }: Agent, touched: string[]): void {
  const limit = run.models.current.limits.outputLimit();
  const { text, paths } = run.briefing.forPaths(touched, state.conversation.instructions.keys(), limit);
  if (text)
    run.emit({ type: 'note', agent: name, source: 'host', text: `[Headway] ${text}`, instructions: paths });
}
