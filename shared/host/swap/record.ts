// What an experiment leaves on disk, so that any later process can put the files back.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isLinkMode } from '../../protocol/changes';
import { UsageError } from '../../protocol/errors';
import { tryLstat, tryRead } from '../../workspace/files';
import { stateOf } from '../../workspace/path-state';
import { flush, replaceFile } from '../../workspace/replace-file';
import { Plan } from './plan';

const PARKED = '.parked';

/**
 * A folder. `root` names the workspace, and `plan.json` exists for as long as a file may be out of place.
 * Of swap N, `N.ours` and `N.tried` hold the contents, and `N.parked` is the very file or folder that was moved away.
 */
export class SwapRecord {
  private readonly planFile: string;

  constructor(readonly folder: string) {
    this.planFile = join(folder, 'plan.json');
  }

  get root(): string | undefined {
    return tryRead(join(this.folder, 'root'))?.toString();
  }

  content(index: number, side: 'ours' | 'tried'): string {
    return join(this.folder, `${index}.${side}`);
  }

  parked(index: number): string {
    return join(this.folder, `${index}${PARKED}`);
  }

  open(root: string): void {
    fs.mkdirSync(this.folder, { mode: 0o700 });
    fs.writeFileSync(join(this.folder, 'root'), root, { flush: true });
  }

  /** `olds` are by path. Once this returns, all is on disk. */
  write(root: string, plan: Plan, olds: Map<string, Buffer | null | undefined>): void {
    for (const [index, { path, ours }] of plan.swaps.entries()) {
      const old = olds.get(path);
      if (old) fs.writeFileSync(this.content(index, 'tried'), old);
      if (!ours.hash) continue;
      const [file, copy] = [join(root, path), this.content(index, 'ours')];
      if (isLinkMode(ours.mode)) fs.writeFileSync(copy, fs.readlinkSync(file, 'buffer'));
      else fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
      if (stateOf(copy).hash !== ours.hash) throw new Error(`${path} has just changed.`);
      flush(copy);
    }
    const draft = `${this.planFile}.draft`;
    replaceFile(this.planFile, JSON.stringify(plan), { draft, prepare: () => flush(draft) });
    for (const folder of [this.folder, dirname(this.folder), dirname(dirname(this.folder))]) flush(folder);
  }

  /** Undefined if no file is out of place. */
  read(): Plan | undefined {
    if (!tryLstat(this.planFile) && !fs.readdirSync(this.folder).some((name) => name.endsWith(PARKED)))
      return undefined;
    try {
      const plan = Plan.parse(JSON.parse(fs.readFileSync(this.planFile, 'utf8')));
      if (
        plan.swaps.every(({ ours }, at) => !ours.hash || stateOf(this.content(at, 'ours')).hash === ours.hash)
      )
        return plan;
    } catch {
      // Whatever is wrong with it, the advice is the same.
    }
    throw new UsageError(
      `An earlier run was killed while it had files swapped, and its record ${this.folder} is damaged. ` +
        'What the files held is in there (*.ours and *.parked). Copy back what you need, then remove that folder.',
    );
  }

  remove(): void {
    fs.rmSync(this.planFile, { force: true });
    flush(this.folder);
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
