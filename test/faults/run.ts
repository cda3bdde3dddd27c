// npm run test:faults -- [SEED | FIRST-LAST]
import '../support/isolate';
import { playSeeds } from './seeds';

const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(process.argv[2] ?? '1-500') ?? [];
const count = Number(last) - Number(first) + 1;
if (!(count > 0) || process.platform !== 'linux') {
  console.error('Usage, on Linux: npm run test:faults -- [SEED | FIRST-LAST]');
  process.exit(2);
}
const { failures, seen } = await playSeeds(Number(first), Number(last), console.log);
console.log(seen);
console.log([...failures, `${count - failures.length} of ${count} seeds passed.`].join('\n'));
process.exitCode = failures.length > 0 ? 1 : 0;
