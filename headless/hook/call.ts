// `headless-runner hook AGENT`. Compiling the guard takes longer than running it, so V8's bytecode is kept between calls.
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { headwayHome } from '../../shared/config/home';

/** Only functions that have run are kept, so the first calls each add theirs. */
const LEARNING_CALLS = 12;

const bundle = join(__dirname, 'hook-answer.cjs');
const { size, mtimeMs } = statSync(bundle);
const stamp = Buffer.from(`${process.version} ${process.arch} ${size} ${mtimeMs}\n`);
const cachePath = (): string => join(headwayHome(process.env), 'hooks', 'code.bin');

/** The stamp, a count of calls, and the bytecode twice: V8 would crash on damage, and comparing is the quickest check. */
function readCache(): { calls: number; code?: Buffer } {
  try {
    const file = readFileSync(cachePath());
    const twice = file.subarray(stamp.length + 1);
    const code = twice.subarray(0, twice.length >> 1);
    if (stamp.equals(file.subarray(0, stamp.length)) && code.equals(twice.subarray(code.length)))
      return { calls: file.readUInt8(stamp.length), code };
  } catch {
    // There is none yet.
  }
  return { calls: 0 };
}

const cache = readCache();
const script = new Script(`(function (require) {${readFileSync(bundle, 'utf8')}\n})`, {
  filename: bundle,
  cachedData: cache.code,
});
const calls = script.cachedDataRejected ? 0 : cache.calls;
if (calls < LEARNING_CALLS)
  process.on('exit', () => {
    try {
      const code = script.createCachedData();
      const draft = `${cachePath()}.${process.pid}.tmp`;
      writeFileSync(draft, Buffer.concat([stamp, Buffer.of(calls + 1), code, code]), { mode: 0o600 });
      renameSync(draft, cachePath());
    } catch {
      // The next call is only slower.
    }
  });
(script.runInThisContext() as (load: NodeJS.Require) => void)(require);
