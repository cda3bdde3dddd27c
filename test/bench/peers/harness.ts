// Gives each trial its own namespaces and folder.
import { buildSync } from 'esbuild';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runIsolated } from '../../hosts/isolation';
import type { Entrant } from './entrants';
import type { Order, Trial } from './trial';

export type RunTrial = (entrant: Entrant, order: Omit<Order, 'name' | 'program'>) => Trial;

/** Each trial is added to `log` as it ends, so an interrupted bench loses none. */
export function makeHarness(scratch: string, log: string): RunTrial {
  // Bundled, because a TypeScript loader's threads and memory would slow the spawn that is being timed.
  const outfile = join(scratch, 'trial.mjs');
  const entryPoints = [fileURLToPath(new URL('trial.ts', import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  return ({ name, program }, order) => {
    const folder = mkdtempSync(join(scratch, 'run-'));
    const trial = JSON.parse(runIsolated(outfile, [JSON.stringify({ name, program, ...order }), folder]));
    rmSync(folder, { recursive: true, force: true });
    appendFileSync(log, `${JSON.stringify({ name, ...order, ...trial })}\n`);
    return trial;
  };
}
