// The words in which a run is written.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Program } from './programs';

/** One turn. What it must bring back is stated, so that a broken fixture cannot pass for a loop. */
export interface Call {
  name: string;
  args: object;
  fails?: boolean;
  says?: RegExp;
}

export interface Run {
  name: string;
  task: string;
  needs?: Program[];
  files?: Record<string, string>;
  /** A shell script, run once `files` are committed. */
  setup?: string;
  /** Answers at `$API_URL`, which is npm's registry too. `count` is of earlier requests. */
  serve?: (request: IncomingMessage, response: ServerResponse, count: number) => unknown;
  calls: Call[];
  /** For a stuck run: the last turn in which the guard may end it. */
  limit?: number;
}

export const sh = (command: string, says?: RegExp): Call => ({ name: 'bash', args: { command }, says });
export const fails = (command: string, says: RegExp): Call => ({ ...sh(command, says), fails: true });
export const read = (path: string): Call => ({ name: 'read_file', args: { path } });
export const grep = (pattern: string): Call => ({ name: 'grep', args: { pattern } });
export const write = (path: string, content: string): Call => ({
  name: 'write_file',
  args: { path, content },
});
export const edit = (path: string, old_string: string, new_string: string): Call => ({
  name: 'edit_file',
  args: { path, old_string, new_string },
});

export const times = <T>(count: number, make: (n: number) => T | T[]) =>
  Array.from({ length: count }, (_, n) => make(n)).flat() as T[];

/** A stuck script: lap after lap, cut off at `limit` turns. */
export const loop = (limit: number, lap: (n: number) => Call | Call[]) => ({
  limit,
  calls: times(limit, lap).slice(0, limit),
});

export const nth = <T>(list: T[], n: number) => list[n % list.length];

/** Up to 30 distinct names, good as identifiers. */
export const names = (count: number) =>
  `account basket coupon delivery export_job feed gift history invoice journal kiosk ledger member notice order
   payment quote refund stock tariff upload voucher wallet zone address batch catalog deposit estimate freight`
    .split(/\s+/)
    .slice(0, count);

export const filesFor = (list: string[], make: (name: string, n: number) => [string, string]) =>
  Object.fromEntries(list.map(make));

export const lines = (...parts: (string | string[])[]) => `${parts.flat().join('\n')}\n`;

export const json = (response: ServerResponse, status: number, body: object, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const PYTEST = 'python3 -m pytest';
export const packageJson = (scripts = {}) => ({
  'package.json': JSON.stringify({ name: 'shop', version: '1.0.0', scripts }, null, 2),
});
export const cargoToml = (dependencies = '') =>
  lines(
    '[package]',
    'name = "shop"',
    'version = "0.1.0"',
    'edition = "2021"',
    '[dependencies]',
    dependencies,
  );
export const TSCONFIG = {
  'tsconfig.json': JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, lib: ['es5'], types: [], skipLibCheck: true },
  }),
};
