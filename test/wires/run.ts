// Holds Headway's requests against the real clients': `npm run test:wires [-- PART-OF-A-NAME...]`.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findPeer, installLibraries, installPeer } from '../hosts/install';
import { runIsolated } from '../hosts/isolation';
import type { Case, Program, Sdk } from './case';
import { CASES } from './cases';
import { differences, type Witness } from './compare';
import { declaredBy } from './declared';
import type { Recording } from './record';

const RECORD = fileURLToPath(new URL('record.ts', import.meta.url));
const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));
const AGENT_VERSIONS = { claude: '2.1.358', codex: '0.177.3', gemini: '0.72.0' };

/** The client's name, and its program or the folder that holds it. */
function locate(client: Sdk | Program, libraries: string): [string, string] {
  if ('talk' in client) return [client.library, libraries];
  const { peer } = client;
  if (!peer) return ['headway', RUNNER];
  const [found, version] = [findPeer(peer), AGENT_VERSIONS[peer]];
  return [peer, (found?.version === version ? found : installPeer(peer, version)).program];
}

function recorder({ name: title, headway, clients }: Case, libraries: string, scratch: string) {
  return (client: Sdk | Program, flags: string[] = []): Witness => {
    const [name, place] = locate(client, libraries);
    const position = [headway, ...clients].indexOf(client);
    const folder = mkdtempSync(join(scratch, `${basename(name)}-`));
    runIsolated(RECORD, [title, `${position}`, place, folder, ...flags]);
    const { requests, failure }: Recording = JSON.parse(readFileSync(join(folder, 'recording.json'), 'utf8'));
    if (failure || requests.length !== 2)
      throw new Error(
        `${[name, ...flags].join(' ')} made ${requests.length} requests of 2. ${failure ?? ''}`,
      );
    return { name, requests };
  };
}

/** Prints the intended differences, and gives the rest. */
function faultsOf(tried: Case, scratch: string): string[] {
  const { libraries, headway, variants = [[]], clients, bodyType, headerTypes = {}, intended = [] } = tried;
  const folder = installLibraries(libraries.folder, libraries.versions);
  const record = recorder(tried, folder, scratch);
  const witnesses = clients.map((client) => record(client));
  const declared = {
    body: declaredBy(folder, bodyType),
    headers: Object.fromEntries(
      Object.entries(headerTypes).map(([name, type]) => [name, declaredBy(folder, type)]),
    ),
  };
  console.log(`  against ${witnesses.map(({ name }) => name).join(' and ')}`);
  for (const { reason } of intended) console.log(`  intended: ${reason}`);
  const patterns = intended.flatMap(({ difference }) => difference);
  const faults = variants.flatMap((flags) => {
    const found = differences(record(headway, flags).requests, witnesses, declared);
    return [
      ...found.filter((it) => !patterns.some((pattern) => pattern.test(it))),
      ...patterns
        .filter((it) => !found.some((line) => it.test(line)))
        .map((it) => `intended, but not found: ${it}`),
    ].map((fault) => ({ fault, flags }));
  });
  return faults
    .filter(({ fault }, at) => faults.findIndex((it) => it.fault === fault) === at)
    .map(({ fault, flags }) => (flags.length > 0 ? `${fault} (with ${flags.join(' ')})` : fault));
}

function passes(tried: Case): boolean {
  console.log(tried.name);
  const scratch = mkdtempSync(join(tmpdir(), 'headway-wires-'));
  let faults: string[];
  try {
    faults = faultsOf(tried, scratch);
  } catch (error) {
    faults = [error.message];
  }
  for (const fault of faults) console.log(`  FAILED ${fault}`);
  if (faults.length > 0) console.log(`  The requests are kept in ${scratch}.`);
  else rmSync(scratch, { recursive: true });
  return faults.length === 0;
}

const wanted = process.argv.slice(2);
const chosen = CASES.filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)));
if (chosen.length === 0) {
  console.error(`Choose from:\n${CASES.map(({ name }) => `  ${name}`).join('\n')}`);
  process.exit(2);
}
const passed = chosen.filter(passes).length;
console.log(`${passed} of ${chosen.length} cases passed.`);
process.exitCode = passed === chosen.length ? 0 : 1;
