import * as z from 'zod';
import { PermissionMode } from '../../shared/protocol/outcome';
import { Answer } from '../../shared/protocol/prompts';
import type { ChatItem, ChatSummary } from '../../shared/views/chat-items';
import type { ChatState } from '../chat/live';

const label = z.string();

/** A chip in the composer. Files and problems are read when the message is sent. */
const Chip = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), label, uri: z.string() }),
  z.object({ kind: z.literal('selection'), label, text: z.string() }),
  z.object({ kind: z.literal('problems'), label }),
  z.object({ kind: z.literal('image'), label, base64: z.base64() }),
]);
export type Chip = z.infer<typeof Chip>;

/** A line of the composer's list. A skill's label is its name. */
export type Suggestion = Chip | { kind: 'skill'; label: string; detail: string };

export const Draft = z.object({ text: z.string(), chips: z.array(Chip) });
export type Draft = z.infer<typeof Draft>;

export const FromView = z.discriminatedUnion('type', [
  z.object({
    type: z.enum([
      'ready',
      'earlier',
      'stop',
      'retry',
      'chooseModel',
      'setKey',
      'history',
      'runHeadless',
      'useTestCommand',
    ]),
  }),
  /** With `promptId`, as the words that answer that prompt. */
  z.object({ type: z.literal('send'), draft: Draft, promptId: z.int().optional() }),
  /** What has changed of all that is typed and not sent. */
  z.object({ type: z.literal('draft'), draft: Draft.partial() }),
  z.object({ type: z.literal('withdraw'), id: z.int(), toEdit: z.boolean() }),
  z.object({ type: z.literal('answer'), promptId: z.int(), answer: Answer }),
  z.object({ type: z.literal('reveal'), promptId: z.int() }),
  z.object({ type: z.literal('mode'), mode: PermissionMode }),
  z.object({ type: z.literal('rewind'), entryId: z.int() }),
  /** The query starts with its `@` or `/`. */
  z.object({ type: z.literal('suggest'), query: z.string() }),
  z.object({ type: z.literal('openFile'), path: z.string(), line: z.int().positive().optional() }),
  z.object({ type: z.literal('showChange'), path: z.string() }),
  z.object({ type: z.literal('openLink'), url: z.url({ protocol: /^https?$/ }) }),
  z.object({ type: z.literal('copy'), text: z.string() }),
]);
export type FromView = z.infer<typeof FromView>;

export interface ViewStatus extends ChatState {
  model: string | undefined;
  /** Between runs, where no check is set: the project's own test command. */
  suggestedCheck: string | undefined;
}

export type ToView =
  /** New and changed items. With `reset`, they replace all others. `earlier` counts those not yet sent. */
  | { type: 'items'; reset: boolean; items: ChatItem[]; earlier: number; summary: ChatSummary }
  | { type: 'status'; status: ViewStatus }
  /** To go before what is in the box. */
  | { type: 'draft'; draft: Draft }
  | { type: 'sent'; accepted: boolean; problem?: string }
  | { type: 'suggestions'; query: string; items: Suggestion[] }
  | { type: 'focus'; chips: Chip[] };
