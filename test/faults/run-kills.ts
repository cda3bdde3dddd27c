// npm run test:kills -- [COUNT] [FIRST_SEED]
import '../support/isolate';
import { playKills } from './kills';

const count = Number(process.argv[2] ?? 200);
const { seen, failure } = await playKills(count, Number(process.argv[3] ?? 1));
console.log(seen);
console.log(failure ?? `${count} of ${count} kills lost nothing.`);
process.exitCode = failure ? 1 : 0;
