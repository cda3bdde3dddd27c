// What the extension host runs. Its console may end in a browser, so mocha's output goes to a file.
import { renameSync, writeFileSync } from 'node:fs';
import { format } from 'node:util';
import Mocha from 'mocha';

export async function runSuites(files: string[], grep: string) {
  const lines: string[] = [];
  Mocha.reporters.Base.consoleLog = (...parts) => lines.push(format(...parts));
  const mocha = new Mocha({ reporter: 'spec', color: false, timeout: 60_000, grep, failZero: true });
  mocha.files = files;
  const failures = await new Promise<number>((resolve) => mocha.run(resolve)).catch((error) => {
    lines.push(format(error));
    return 1;
  });
  const report = process.env.HEADWAY_TEST_REPORT;
  writeFileSync(`${report}.tmp`, JSON.stringify({ failures, output: lines.join('\n') }));
  renameSync(`${report}.tmp`, report);
  if (failures > 0) throw new Error(`${failures} of the tests failed.`);
}
