// The current build as a user gets it: packed into a .vsix, and installed from that.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folderWith } from '../../support/folder';
import { editorPrograms, PROJECT } from './programs';

async function packAndInstall() {
  const { codeServer } = editorPrograms();
  const home = folderWith();
  const options = { cwd: PROJECT, env: { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: '{}' } };
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, options);
  const [vsix, extensions] = [join(home, 'headway.vsix'), join(home, 'extensions')];
  const flags = ['--no-dependencies', '--allow-missing-repository', '--readme-path', 'extension/README.md'];
  await run(process.execPath, 'node_modules/@vscode/vsce/vsce', 'package', ...flags, '-o', vsix);
  await run(...codeServer, `--extensions-dir=${extensions}`, '--install-extension', vsix);
  const entries = readdirSync(extensions, { withFileTypes: true });
  return join(extensions, entries.find((entry) => entry.isDirectory()).name);
}

let installed: Promise<string>;

/** The extension's folder, made once for all suites. Each editor takes a copy. */
export const installedExtension = () => (installed ??= packAndInstall());
