// A manifest says both what the source needs and how it is checked. A change of the first kind goes with the source.
import { posix } from 'node:path';

const PACKAGE_FIELDS =
  /ependencies|^(?:name|version|description|keywords|author|contributors|license|repository|homepage|bugs|funding|engines|files|main|module|browser|exports|imports|types|type|bin|sideEffects)$/;
const COMPILED = /\.(?:c|cc|cpp|cxx|h|hpp|m|s|f\d*|java|cs|fs)$/i;

function withoutPackageFields(text: string): string {
  try {
    const fields = Object.entries(JSON.parse(text.replace(/^\uFEFF/, '')) as object);
    return JSON.stringify(fields.filter(([name]) => !PACKAGE_FIELDS.test(name)));
  } catch {
    return text;
  }
}

const withoutDependencyTables = (text: string): string =>
  text
    .split(/^(?=\[)/m)
    .filter((table) => !/^\[(?:[^\]\n]*dependenc|project\]|features\]|build-system\])/.test(table))
    .join('')
    .replace(/^version\s*=.*/m, '');

/** `built` holds the compiled source files that the change adds or removes, which a build file must list. */
function recipeIn(path: string, text: string, built: string[]): string {
  const name = posix.basename(path);
  if (name === 'package.json') return withoutPackageFields(text);
  if (name === 'Cargo.toml' || name === 'pyproject.toml') return withoutDependencyTables(text);
  if (name === 'pom.xml') return text.replace(/<(dependency|version)>[^]*?<\/\1>|<\/?dependencies>/g, '');
  if (/\.gradle(?:\.kts)?$/.test(name))
    return text.replace(/^\s*(?:api|\w*[iI]mplementation|\w+Only|annotationProcessor)\b.*/gm, '');
  const stems = new Set(built.map((file) => posix.parse(file).name));
  return text
    .replace(/<(?:Package|Project)Reference\b[^>]*>|<\/?ItemGroup>/g, '')
    .replace(/[\w./-]+\.(?:o|obj|c|cc|cpp|cxx|h|hpp)\b/g, (file) =>
      stems.has(posix.parse(file).name) ? '' : file,
    )
    .replace(/\\\r?\n/g, '');
}

/** Whether the two versions differ in no more than dependencies, what the package offers and the files it builds. */
export function runsAlike(path: string, old: string, now: string, addedOrRemoved: string[]): boolean {
  const built = addedOrRemoved.filter((file) => COMPILED.test(file));
  const [before, after] = [old, now].map((text) => recipeIn(path, text, built));
  // Blanks may matter in a recipe, so they are passed over only where something was taken out.
  const squeeze = (text = ''): string => text.replace(/\s+/g, ' ').trim();
  return (before !== old || after !== now) && squeeze(before) === squeeze(after);
}
