// What each surface says of the same files.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Copies } from '../../shared/runs/copies';
import { runsIn } from '../../shared/runs/read';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand } from '../support/runner';

export async function command(home: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runCommand(args, { cwd: home, env: { HEADWAY_HOME: home } });
  assert.equal(code, 0, stderr);
  return stdout;
}

export const json = async (home: string, ...args: string[]) =>
  jsonLines(await command(home, ...args, '--output-format=json'));

/** The reports that the page of `report --html` or `audit --html` holds. */
export async function page(home: string, ...args: string[]) {
  const file = join(folderWith(), 'page.html');
  await command(home, ...args, '--html', file);
  const { runs } = JSON.parse(/id="data">(.*?)<\/script>/s.exec(readFileSync(file, 'utf8'))[1]);
  return runs.map(({ report }) => report);
}

/** As the panel opens files. */
export async function opened(home: string, ...paths: string[]) {
  const reading = { home, config: () => configWith({}), onProblem: assert.fail, copies: new Copies() };
  const runs = [];
  for (const path of paths) for await (const run of runsIn(path, reading)) runs.push(run);
  return runs;
}

export function rowsOf(csv: string): Record<string, string>[] {
  const [names, ...rows] = csv
    .slice(1, -2)
    .split('\r\n')
    .map((line) =>
      [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)].map(([, text, bare]) => text ?? bare),
    );
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
}
