// The JUnit files that a check wrote, for runners whose output gives no counts.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { TestReport } from '../guard/runners/report';
import { tryLstat, tryRead } from '../workspace/files';
import { readJUnit } from './junit';
import { namedFiles } from './named-files';

/** Where Maven, Gradle and common reporters put them, in the project or one of its modules. */
const FOLDERS = [
  'target/surefire-reports',
  'target/failsafe-reports',
  'build/test-results',
  'test-results',
  'TestResults',
  'reports',
];
/** Gradle leaves the files of tests that it need not run again. */
const UP_TO_DATE = /^> Task \S*[tT]est (?:UP-TO-DATE|FROM-CACHE)/m;
/** File times lag behind the clock. */
const CLOCK_LAG_MS = 20;

function namesIn(folder: string, recursive: boolean): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' }).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

interface CheckTraces {
  root: string;
  command: string;
  output: string;
  /** The files that it was seen to change, which ignored ones are not. */
  changed: string[];
  started: number;
}

export async function junitReport({
  root,
  command,
  output,
  changed,
  started,
}: CheckTraces): Promise<TestReport | undefined> {
  const top = namesIn(root, false);
  const modules = [root, ...top.filter((path) => tryLstat(path)?.isDirectory())];
  const mentioned = [command, output].flatMap((text) => text.split(/[\s'"=:,]+/));
  const candidates = [
    ...top,
    ...[...changed, ...mentioned, ...namedFiles(root, [command]).words],
    ...modules.flatMap((module) => FOLDERS.flatMap((folder) => namesIn(join(module, folder), true))),
  ];
  const since = UP_TO_DATE.test(output) ? 0 : started - CLOCK_LAG_MS;
  const files = new Set(
    candidates.filter((path) => path.endsWith('.xml')).map((path) => resolve(root, path)),
  );
  const reports: TestReport[] = [];
  for (const file of files) {
    const xml = (tryLstat(file)?.mtimeMs ?? -1) >= since ? tryRead(file)?.toString() : undefined;
    if (xml?.includes('<testsuite')) reports.push(await readJUnit(xml));
  }
  const counted = reports.flatMap(({ counts }) => counts ?? []);
  if (counted.length === 0) return undefined;
  const sum = (kind: 'passed' | 'failed' | 'skipped'): number =>
    counted.reduce((total, counts) => total + counts[kind], 0);
  return {
    counts: { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') },
    passed: reports.flatMap(({ passed }) => passed),
    failed: reports.flatMap(({ failed }) => failed),
    skipped: reports.flatMap(({ skipped }) => skipped),
    stoppedEarly: false,
  };
}
