import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The build stores a bundle's source, then its bytecode. V8 itself checks only that they are of one length. */
function bytecodeFor(path: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(`${path}.bin`);
    return source.equals(stored.subarray(0, source.length)) ? stored.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Runs a bundle from the bytecode that the build made. Another version of Node rejects that, and compiles it anew. */
export function runPrecompiled(name: string): void {
  const filename = join(__dirname, name);
  const source = readFileSync(filename);
  const script = new Script(`(function (require, __dirname) {${source.toString()}\n})`, {
    filename,
    cachedData: bytecodeFor(filename, source),
  });
  (script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
}
