import type { Entry } from '../../shared/protocol/entry';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { clip } from '../../shared/views/words';

const MAX_LABEL_CHARACTERS = 80;

/** A place in the conversation that one can go back to. */
export interface Point {
  id: number;
  kind: 'message' | 'turn';
  title: string;
  /** The message, or what the agent did in the turn. */
  summary: string;
}

export function pointsOf(entries: readonly Entry[]): Point[] {
  const points: Point[] = [];
  for (const { id, event } of entries) {
    if ('agent' in event && event.agent !== MAIN_AGENT) continue;
    const last = points.at(-1);
    const add = (text: string): void => {
      if (!last) return;
      const summary = [last.summary, text.replace(/\s+/g, ' ').trim()].filter(Boolean).join(' · ');
      last.summary = clip(summary, MAX_LABEL_CHARACTERS);
    };
    if (event.type === 'run_start') points.push({ id, kind: 'message', title: 'Your message', summary: '' });
    else if (event.type === 'request' && event.purpose === 'turn') {
      points.push({ id, kind: 'turn', title: `Turn ${event.turn}`, summary: '' });
    } else if (event.type === 'user' && last?.kind === 'message') add(event.text);
    else if (event.type === 'reply' && event.purpose === 'turn') add(event.text);
    else if (event.type === 'tool_start') add(`${event.tool} ${event.subject}`);
  }
  return points;
}
