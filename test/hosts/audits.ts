// Holds `audit` against what the scripted model really served.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Audited } from './history';
import type { Installed } from './install';
import { runIsolated } from './isolation';
import { INPUT_TOKENS, OUTPUT_TOKENS } from './protocols';

const HISTORY = fileURLToPath(new URL('history.ts', import.meta.url));

export function auditPasses(name: string, { version, program }: Installed): boolean {
  const folder = mkdtempSync(join(tmpdir(), 'headway-hosts-'));
  const { requests, unlogged, models, runs }: Audited = JSON.parse(
    runIsolated(HISTORY, [name, program, folder]),
  );
  const totals = runs.map(({ spend }) => spend.total);
  const counted = totals.reduce((sum, { tokens }) => sum + tokens, 0) / (INPUT_TOKENS + OUTPUT_TOKENS);
  const stops = runs.flatMap(({ stopped_at }) => stopped_at ?? []);
  console.log(
    `${name} ${version}, ${models.join(' and ')}: audit counts ${counted} of ${requests} requests`,
    `in ${runs.length} files, and stops at turn ${stops.join(' and ') || 'none'}`,
  );
  const unmet = Object.entries({
    'the loop is found, and once': stops.length === 1,
    'each logged request counts once': counted === requests - unlogged,
    'no reply is made up': totals.reduce((sum, { turns }) => sum + turns, 0) === counted,
    'each run has a price': totals.every(({ cost_usd }) => cost_usd !== null),
  }).flatMap(([claim, holds]) => (holds ? [] : [claim]));
  if (unmet.length === 0) rmSync(folder, { recursive: true });
  else console.error(`FAILED. Expected: ${unmet.join('; ')}. The run is kept in ${folder}.`);
  return unmet.length === 0;
}
