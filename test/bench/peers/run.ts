// Measures Headway and the installed peers side by side: `npm run bench -- --help`.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { endingsReport, flawOf, playEndings } from './endings';
import { builtHeadway, enterPeer, packedHeadway, ROOT } from './entrants';
import { makeHarness } from './harness';
import { loopsReport, playLoops } from './loops';
import { list } from './markdown';
import { HELP, readOptions } from './options';
import { measureSpeed } from './speed';
import { speedReport } from './speed-report';
import { judge } from './targets';

type Options = ReturnType<typeof readOptions>;

const SLOW_NODE =
  'This build of Node has no start-up snapshot, so it starts much slower than the official one. That burdens every agent that runs on it, and flatters the ratio to `node -e 0`.';

/** Whether every run was sound and every target met. */
async function bench({ peers, parts, reps, install, runner }: Options, scratch: string): Promise<boolean> {
  if (process.platform !== 'linux')
    throw new Error('The bench needs Linux, whose namespaces isolate the agents.');
  const date = new Date().toISOString();
  const machine = {
    cpu: cpus()[0].model,
    cores: availableParallelism(),
    node: process.version,
    snapshot: Boolean(process.config.variables['node_use_node_snapshot']),
    load: loadavg()[0],
  };
  const entered = peers.map((name) => enterPeer(name, install));
  const skipped = entered.filter((it) => typeof it === 'string');
  for (const line of skipped) console.error(line);
  if (!runner) console.error('Packing and installing Headway...');
  const entrants = [
    runner ? builtHeadway(runner) : packedHeadway(scratch),
    ...entered.filter((it) => typeof it !== 'string'),
  ];

  const kept = join(ROOT, '.cache/bench', date.replaceAll(':', '-'));
  mkdirSync(kept, { recursive: true });
  console.error(`The results go to ${kept}`);
  const run = makeHarness(scratch, join(kept, 'trials.jsonl'));
  const speed = parts.some((part) => part === 'start' || part === 'turns')
    ? measureSpeed(run, entrants, reps, parts)
    : undefined;
  const targets = speed ? judge(speed) : [];
  const loops = parts.includes('loops') ? playLoops(run, entrants) : undefined;
  const endings = parts.includes('endings') ? playEndings(run, entrants) : undefined;
  const results = { date, machine, skipped, speed, targets, loops, endings };
  writeFileSync(join(kept, 'results.json'), JSON.stringify(results, null, 2));

  const blocks = [
    `Measured on ${date.slice(0, 10)} with Node ${machine.node} on ${machine.cores} cores (${machine.cpu}), at a load average of ${machine.load.toFixed(1)} beforehand.`,
    list([...skipped, ...(speed && !machine.snapshot ? [SLOW_NODE] : [])]),
    ...(speed ? speedReport(speed, targets) : []),
    ...(loops ? loopsReport(loops, entrants) : []),
    ...(endings ? endingsReport(endings, entrants) : []),
  ];
  const filepath = join(ROOT, 'docs/performance.md');
  process.stdout.write(await format(blocks.join('\n\n'), { ...(await resolveConfig(filepath)), filepath }));
  return (
    targets.every(({ met }) => met !== false) &&
    !speed?.agents.some(({ failures }) => failures.length > 0) &&
    !endings?.some(flawOf)
  );
}

let options: Options;
try {
  options = readOptions(process.argv.slice(2));
} catch (error) {
  console.error(`${error.message}\nSee npm run bench -- --help`);
  process.exit(2);
}

if (options.help) console.log(HELP);
else {
  const scratch = mkdtempSync(join(tmpdir(), 'headway-bench-'));
  try {
    process.exitCode = (await bench(options, scratch)) ? 0 : 1;
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
