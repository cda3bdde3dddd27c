// What a comparison is made of, and the one conversation that every client is led through.
import { asEvent } from '../hosts/mock';
import type { PeerName } from '../hosts/peers';
import type { Call } from '../hosts/protocols';

/** `url` is the recorder's origin. */
interface Setting {
  env?: (url: string) => Record<string, string>;
  /** By their paths in the home folder. */
  files?: (url: string) => Record<string, string>;
}

/** Headway, or with `peer` another maker's agent. */
export interface Program extends Setting {
  peer?: PeerName;
  flags: (url: string) => string[];
}

/** Imports from the case's `libraries`. */
export type Load = (specifier: string) => ReturnType<typeof JSON.parse>;

export interface Sdk extends Setting {
  library: string;
  /** Sends TASK with TOOL, then the reply as the library gathered it, with the `resultOf` each call. */
  talk: (load: Load, url: string) => Promise<unknown>;
}

export interface Answer {
  headers: Record<string, string>;
  bytes: string | Uint8Array;
}

export interface Case {
  name: string;
  /** Exact versions, installed into one `folder` of the cache. */
  libraries: { folder: string; versions: Record<string, string> };
  headway: Program;
  /** Headway runs once with each of these lists of flags, or else once with none. */
  variants?: string[][];
  /** The first is the one whose authentication and version headers we must send too. */
  clients: (Sdk | Program)[];
  /** The TypeScript type of the request's body, in which `import('library')` may be used. */
  bodyType: string;
  /** The type of each item of a header that holds a list, by the header's name. */
  headerTypes?: Record<string, string>;
  /** The paths at which the model answers. */
  path: RegExp;
  /** The first reply makes two `calls`, in the client's own tool. The last has none. */
  reply: (calls: Call[]) => Answer;
  /** For any other path, such as one that hands out tokens. Without an answer it is not found. */
  aside?: (path: string) => Answer | undefined;
  intended?: Intended[];
}

export interface Intended {
  /** Matches differences as they are printed. One that matches none fails the run. */
  difference: RegExp | RegExp[];
  reason: string;
}

export interface Recorded {
  url: string;
  headers: Record<string, string>;
  body: object;
}

export const SYSTEM = 'You work on the files of a project.';
export const TASK = 'Say what the two notes hold.';
export const ANSWER = 'They hold a fruit each.';
export const TOOL = {
  name: 'read_file',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};
export const FILES = { 'first.txt': 'a ripe quince', 'second.txt': 'a sour damson' };
export const IMAGE = 'dot.png';
export const resultOf = ({ path }): string => FILES[path];

/** What a first reply may hold. Each must come back to the letter, hence the odd spacing. */
export const PLANTED = {
  thought: ['\nTwo notes, so “two” reads. \n\n', ' Now the other one.\n'],
  signature: ['c2lnbmVkIGZpcnN0+/8=', 'c2lnbmVkIHNlY29uZA+/'],
  encrypted: ['ZW5jcnlwdGVkIGZpcnN0', 'ZW5jcnlwdGVkIG5leHQ='],
  thoughtId: ['rs_0a1b2c', 'rs_3d4e5f'],
  text: ['I will read both.'],
  textId: ['msg_6a7b8c'],
  phase: ['commentary'],
  callId: ['call_Xq81first', 'call_Zr92second'],
  callItemId: ['fc_9d0e1f', 'fc_2a3b4c'],
};

export const eventStream = (events: unknown[]): Answer => ({
  headers: { 'content-type': 'text/event-stream' },
  bytes: events.map(asEvent).join(''),
});
