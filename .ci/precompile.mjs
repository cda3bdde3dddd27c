// node precompile.mjs BUNDLE: writes the BUNDLE.bin that headless/precompiled.ts reads.
// Bytecode for every function loads hardly faster than it compiles, so this keeps only what a start really
// runs: it starts the command against a server of its own, which turns the first request down.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

const bundle = process.argv[2];
const source = readFileSync(bundle);
const script = new Script(`(function (require, __dirname) {${source}\n})`, { filename: bundle });

const server = createServer((_request, response) => {
  const draft = `${bundle}.${process.pid}.tmp`;
  writeFileSync(draft, Buffer.concat([source, script.createCachedData()]));
  renameSync(draft, `${bundle}.bin`);
  response.writeHead(401).end();
});
server.listen(0, '127.0.0.1', () => {
  process.argv.splice(
    2,
    1,
    'Start.',
    '--model',
    'none',
    '--base-url',
    `http://127.0.0.1:${server.address().port}/v1`,
  );
  script.runInThisContext()(createRequire(bundle), dirname(bundle));
});
