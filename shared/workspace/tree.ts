import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { tryLstat, tryRead } from './files';

/** Ignored whatever .gitignore says. */
const ALWAYS_IGNORED = new Set([
  '.git',
  '.hg',
  '.svn',
  'node_modules',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.tox',
  '.venv',
  '.DS_Store',
]);
const SYSTEM_FOLDERS = new Set(['/proc', '/sys', '/dev']);

/** The top of the repository that holds this folder. */
export function repositoryTop(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryTop(dirname(folder));
}

export interface Entry {
  /** From the root, with forward slashes. */
  path: string;
  kind: 'file' | 'link' | 'folder';
  ignored: boolean;
}

/** Lists one folder, without the files that are in `passedOver`. */
export type Lister = (folder: string, passedOver?: ReadonlyMap<string, unknown>) => Entry[];

/** One ignore file. It sees a path without its first `skip` characters and with `prefix` in front. */
interface Layer {
  rules: Ignore;
  prefix: string;
  skip: number;
}

const compile = (...sources: (string | Ignore)[]): Ignore =>
  sources.reduce<Ignore>(
    (rules, source) => rules.add(source),
    ignore({ ignorecase: false, allowRelativePaths: true }),
  );
const seenBy = ({ prefix, skip }: Layer, path: string): string => prefix + path.slice(skip);

/** Layers come nearest first, and the first with an opinion decides. */
function hides(layers: Layer[], path: string): boolean {
  for (const layer of layers) {
    const { ignored, unignored } = layer.rules.test(seenBy(layer, path));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Lists files as git's ignore rules would, with or without a repository. Never follows a link. */
export class Tree {
  private readonly compiled = new Map<string, { text: string; rules: Ignore }>();
  private frozen = false;

  constructor(private readonly root: string) {}

  /** From now on, the ignore files read so far hold, whatever becomes of them. */
  freeze(): void {
    this.frozen = true;
  }

  /** The files under `from`, and the ignored folders. `from` is itself never ignored: someone asked for it by name. */
  *walk(from = ''): Generator<Entry> {
    const stats = tryLstat(join(this.root, from));
    if (stats?.isDirectory()) yield* descend(this.lister(), from.replace(/\/+$/, ''));
    else if (stats?.isFile() || stats?.isSymbolicLink()) {
      yield { path: from, kind: stats.isFile() ? 'file' : 'link', ignored: false };
    }
  }

  /** It reads each ignore file once, so it serves for one pass. */
  lister(): Lister {
    const known = new Map<string, Layer[]>();
    const layersIn = (folder: string, mayHaveRules = true): Layer[] => {
      let layers = known.get(folder);
      if (!layers) {
        const outer = folder === '' ? this.outerLayers() : layersIn(folder.replace(/[^/]+\/$/, ''));
        known.set(folder, (layers = this.enter(outer, folder, mayHaveRules)));
      }
      return layers;
    };
    return (name, passedOver) => {
      const folder = name && `${name}/`;
      const children = childrenOf(join(this.root, name)).filter((child) => !ALWAYS_IGNORED.has(child.name));
      const layers = layersIn(
        folder,
        children.some((child) => child.name === '.gitignore'),
      );
      return children.flatMap((child): Entry | [] => {
        const path = folder + child.name;
        if (child.isDirectory()) return { path, kind: 'folder', ignored: hides(layers, `${path}/`) };
        if (passedOver?.has(path) || !(child.isFile() || child.isSymbolicLink())) return [];
        return { path, kind: child.isFile() ? 'file' : 'link', ignored: hides(layers, path) };
      });
    };
  }

  /** The layers that hold inside `folder`, which is empty or ends in a slash. */
  private enter(outer: Layer[], folder: string, mayHaveRules: boolean): Layer[] {
    // A layer that ignores a folder would ignore all in it, though the folder was let in over its head.
    const layers = outer.map((layer) => {
      if (folder === '' || !layer.rules.ignores(seenBy(layer, folder))) return layer;
      const literal = seenBy(layer, folder).replace(/[\\*?[\]]/g, '\\$&');
      return { ...layer, rules: compile(layer.rules, `!/${literal}`) };
    });
    const rules = (mayHaveRules || this.frozen) && this.rulesIn(join(this.root, folder, '.gitignore'));
    return rules ? [{ rules, prefix: '', skip: folder.length }, ...layers] : layers;
  }

  /** What the enclosing repository says, unless it ignores the root as a whole. */
  private outerLayers(): Layer[] {
    const files: { file: string; prefix: string }[] = [];
    let folder = this.root;
    let prefix = '';
    while (!existsSync(join(folder, '.git'))) {
      if (dirname(folder) === folder) return [];
      prefix = `${basename(folder)}/${prefix}`;
      folder = dirname(folder);
      files.push({ file: join(folder, '.gitignore'), prefix });
    }
    files.push({ file: join(folder, '.git/info/exclude'), prefix });
    const layers = files.flatMap(({ file, prefix }) => {
      const rules = this.rulesIn(file);
      return rules ? [{ rules, prefix, skip: 0 }] : [];
    });
    return layers.some(({ rules, prefix }) => prefix !== '' && rules.ignores(prefix)) ? [] : layers;
  }

  private rulesIn(file: string): Ignore | undefined {
    if (!this.frozen) {
      const text = tryLstat(file) && tryRead(file)?.toString();
      if (text === undefined) this.compiled.delete(file);
      else if (this.compiled.get(file)?.text !== text) {
        this.compiled.set(file, { text, rules: compile(text.replace(/^\uFEFF/, '')) });
      }
    }
    return this.compiled.get(file)?.rules;
  }
}

function* descend(list: Lister, folder: string): Generator<Entry> {
  for (const entry of list(folder)) {
    if (entry.kind === 'folder' && !entry.ignored) yield* descend(list, entry.path);
    else yield entry;
  }
}

function childrenOf(folder: string): Dirent[] {
  if (SYSTEM_FOLDERS.has(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
