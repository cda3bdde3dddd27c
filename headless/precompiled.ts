// Compiling is much of a start, so V8's bytecode is kept: by the build, or by the first runs under another Node.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { headwayHome } from '../shared/config/home';
import { replaceFile } from '../shared/workspace/replace-file';

/** Only functions that have run are kept, so the first runs each add theirs. */
const LEARNING_RUNS = 12;
const NODE = Buffer.from(`${process.version} ${process.platform} ${process.arch}\n`);

interface Bytecode {
  runs: number;
  code: Buffer;
}

/**
 * The file holds a count of runs, the Node, the source, and the code twice. V8 checks neither the source's text
 * nor the code, and would crash on damage; comparing is quicker than loading anything that can hash.
 */
function readBytecode(path: string, source: Buffer): Bytecode | undefined {
  try {
    if (!existsSync(path)) return undefined;
    const file = readFileSync(path);
    let at = 1;
    const next = (length: number): Buffer => file.subarray(at, (at += length));
    if (!next(NODE.length).equals(NODE) || !next(source.length).equals(source)) return undefined;
    const code = next((file.length - at) >> 1);
    return code.equals(file.subarray(at)) ? { runs: file.readUInt8(0), code } : undefined;
  } catch {
    return undefined;
  }
}

function writeBytecode(path: string, source: Buffer, { runs, code }: Bytecode): void {
  try {
    // Not recursive: `--help` must not make a home folder.
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), 0o700);
    replaceFile(path, Buffer.concat([Buffer.of(runs), NODE, source, code, code]));
  } catch {
    // The next start is only slower.
  }
}

export function runPrecompiled(name: string): void {
  const filename = join(__dirname, name);
  const source = readFileSync(filename);
  const built = readBytecode(`${filename}.bin`, source);
  const learnedPath = (): string => join(headwayHome(process.env), 'bytecode', `${name}.bin`);
  const stored = built ?? readBytecode(learnedPath(), source);
  const script = new Script(`(function (require, __dirname) {${source.toString()}\n})`, {
    filename,
    cachedData: stored?.code,
  });
  const runs = !stored || script.cachedDataRejected ? 0 : stored.runs;
  if (!built && runs < LEARNING_RUNS)
    process.on('exit', () =>
      writeBytecode(learnedPath(), source, { runs: runs + 1, code: script.createCachedData() }),
    );
  (script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
}
