#!/usr/bin/env -S node --import=tsx
// Takes the arguments that @vscode/test-electron gives desktop VS Code, and runs the tests in code-server.
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startWorkbench } from './workbench';

const DEADLINE_MS = 480_000;

const { values, positionals } = parseArgs({
  strict: false,
  options: { extensionDevelopmentPath: { type: 'string', multiple: true } },
});
// The address has room for one extension under development.
const [developed, ...unpacked] = values.extensionDevelopmentPath as string[];
const report = process.env.HEADWAY_TEST_REPORT;
const { page, origin, close } = await startWorkbench({ unpacked, env: { HEADWAY_TEST_REPORT: report } });
try {
  const remote = (path) => origin.replace('http', 'vscode-remote') + encodeURI(path);
  const payload = [
    ['extensionDevelopmentPath', remote(developed)],
    ['extensionTestsPath', remote(values.extensionTestsPath)],
  ];
  const query = new URLSearchParams({ workspace: positionals[0], payload: JSON.stringify(payload) });
  await page.goto(`${origin}/?${query.toString().replaceAll('+', '%20')}`, { timeout: DEADLINE_MS });
  // A browser tab has no exit code, so the report tells the end.
  for (const start = Date.now(); !existsSync(report); await sleep(100))
    if (Date.now() - start > DEADLINE_MS) throw new Error('The extension host gave no report in time.');
  process.exitCode = JSON.parse(readFileSync(report, 'utf8')).failures > 0 ? 1 : 0;
} finally {
  await close();
}
