// node test/mutation/bundle.mjs OUTFILE FOLDER...: the folders' tests and the code that they import, as one file.
import { build } from 'esbuild';
import { writeFileSync } from 'node:fs';
import { testsOf } from './base.mjs';

const [outfile, ...folders] = process.argv.slice(2);
const { outputFiles } = await build({ ...testsOf(folders), write: false });

// Stryker counts coverage under every mutant too, and never reads it. That is most of what the tests would cost.
const COUNTER = /function cover\(\) \{/g;
writeFileSync(outfile, outputFiles[0].text.replace(COUNTER, '$& if (ns.activeMutant !== undefined) return;'));
