import { posix } from 'node:path';
import type { FileChange } from '../protocol/outcome';
import { type Contents, UNKNOWN_CONTENT } from './contents';
import type { Repository, Survey } from './git';
import { isAlwaysIgnored, Tree } from './tree';
import { touchedAfter, type Version, versionReader } from './versions';

/** Up to this many files a walk costs less than starting git. */
export const MAX_FILES_WITHOUT_GIT = 1000;

const emptySurvey = (): Survey => ({ files: new Map(), folders: [], ignored: new Set(), lost: [] });

/** Finds what changed since it last looked. A file once seen stays watched, even if it is later ignored. */
export class Scanner {
  private readonly tree: Tree;
  private readonly known = new Map<string, Version>();
  private repository: Repository | undefined;
  private gitFailed = false;
  /** What the last scan passed over. The empty path stands for everything. */
  private unseen = new Set<string>();
  private scannedAt = 0;

  /** `excluded` are files and folders of ours that may lie in the workspace. */
  constructor(
    private readonly root: string,
    private readonly contents: Contents,
    private readonly excluded: string[],
    private readonly mayRunGit = true,
  ) {
    this.tree = new Tree(root);
  }

  /** Takes the baseline. */
  async start(): Promise<void> {
    if (this.mayRunGit && this.isLarge()) {
      const { Repository } = await import('./git');
      this.repository = await Repository.open(this.root).catch(() => undefined);
    }
    await this.scan();
  }

  /** Notes a write that needs no finding. */
  note(path: string, hash: string): void {
    this.known.set(path, { hash });
  }

  async scan(): Promise<FileChange[]> {
    const { files, ignored } = await this.survey();
    // Nothing below waits, so no file tool's write can fall between the reading and the record.
    const read = versionReader((content) => this.contents.keepIfRoom(content));
    const changes: FileChange[] = [];
    for (const path of new Set([...this.known.keys(), ...files.keys()])) {
      if (this.excluded.some((own) => path === own || path.startsWith(`${own}/`))) continue;
      const last = this.known.get(path);
      const version = read(`${this.root}/${path}`, last);
      this.known.set(path, version);
      const before = last ? last.hash : (files.get(path) ?? null);
      if (before === version.hash) continue;
      if (last || !this.wasUnseen(path)) changes.push({ path, before, after: version.hash });
      else if (touchedAfter(version, this.scannedAt)) {
        // It may have been there all along, and undo would delete a file that is called new.
        changes.push({ path, before: before ?? UNKNOWN_CONTENT, after: version.hash });
      }
    }
    this.unseen = ignored;
    this.scannedAt = Date.now();
    return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  private isLarge(): boolean {
    let count = 0;
    for (const { ignored } of this.tree.walk()) if (!ignored && ++count > MAX_FILES_WITHOUT_GIT) return true;
    return false;
  }

  private async survey(): Promise<Survey> {
    const survey = (await this.askGit()) ?? { ...emptySurvey(), folders: [''] };
    for (const folder of survey.folders) {
      for (const { path, ignored } of this.tree.walk(folder)) {
        if (ignored) survey.ignored.add(path);
        else if (!survey.files.has(path)) survey.files.set(path, null);
      }
    }
    return survey;
  }

  private async askGit(): Promise<Survey | undefined> {
    if (!this.repository || this.gitFailed) return undefined;
    const survey = emptySurvey();
    try {
      await this.repository.survey(survey);
    } catch {
      // From here on the tree is walked, and meets files that only git knew of.
      this.gitFailed = true;
      this.unseen.add('');
      return undefined;
    }
    for (const folder of survey.lost) this.unseen.add(folder);
    for (const path of survey.files.keys()) if (isAlwaysIgnored(path)) survey.files.delete(path);
    return { ...survey, folders: survey.folders.filter((folder) => !isAlwaysIgnored(folder)) };
  }

  private wasUnseen(path: string): boolean {
    for (let part = path; part !== '.'; part = posix.dirname(part)) if (this.unseen.has(part)) return true;
    return this.unseen.has('');
  }
}
