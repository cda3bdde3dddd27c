// Which files are tests, which say how a check runs, and which are the work itself.
import type { FileChange } from '../protocol/outcome';
import { globMatcher } from '../workspace/paths';
import { namedFiles } from './named-files';

export type FileKind = 'test' | 'recipe' | 'source';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const TEST = anyOf(
  /(?:^|\/)(?:[Tt]ests?|t|specs?|e2e|cypress|__\w*(?:tests?|snapshots|mocks|fixtures)__|snapshots|golden)\//,
  /(?:^|\/)(?:test[-_]?(?:data|cases|fixtures|suite)|fixtures|step_definitions|[^/]+[._-][Tt]ests?)\//,
  /(?:^|\/)src\/\w+Test\//,
  /[._-](?:tests?|spec|test-d|cy|e2e)\.\w+$|(?:^|\/)test[_-][^/]*$/,
  /(?:^|\/)(?:tests?|spec)\.(?:[cm]?[jt]sx?|py|rb|rs|php|pl|c|cc|cpp|lua)$/,
  /[a-z\d](?:Tests?|IT|Spec)\.(?:java|kt|scala|groovy|cs|fs|php|swift)$/,
  /\.(?:snap|ambr|golden|expected|feature|bats)$|\.(?:approved|verified)\.\w+$/,
);
export const isNamedLikeTest = (path: string): boolean => TEST.test(path);

/** What a check compares with, if it names the file. */
const EXPECTATION = /expect|golden|baseline|reference|want/i;

/** A runner or linter picks these up as soon as they exist. */
const SETTING = anyOf(
  /(?:^|\/)(?:conftest|sitecustomize|usercustomize|noxfile|spec_helper|rails_helper|test_helper)\.\w+$/,
  /(?:^|\/)(?:pytest|tox|mypy|setup|pyproject|ruff|clippy|nextest|bunfig)\.(?:ini|cfg|toml)$/,
  /(?:^|\/)(?:jest|vitest|eslint|ava|karma|playwright|cypress|biome|stylelint|prettier|pyright)[\w.-]*(?:config|conf|setup|workspace|suppressions)[\w.-]*$/,
  /(?:^|\/)(?:setupTests\.\w+|mocha\.opts|pylintrc|biome\.jsonc?|phpunit\.xml[\w.]*|phpstan[\w.-]*|GNUmakefile)$/,
  /(?:^|\/)(?:junit-platform\.properties|[^/]*\.(?:runsettings|pth)|Directory\.Build\.\w+)$/,
  /(?:^|\/)\.(?:cargo|mvn|config)\/|-info\/entry_points\.txt$|(?:^|\/)META-INF\/services\/org\.junit\./,
);
/** Hidden files are tools' settings and ignore lists, but for these, which no check reads. */
const HIDDEN = /(?:^|\/)\.[^/]+$/;
const HIDDEN_FROM_CHECKS =
  /(?:^|\/)\.(?:env[\w.-]*|gitkeep|gitattributes|mailmap|dockerignore|npmignore|(?:travis|gitlab-ci|readthedocs)\.ya?ml)$/;

const MANIFEST = anyOf(
  /(?:^|\/)(?:package\.json|deno\.jsonc?|composer\.json|[jt]sconfig[\w.-]*\.json|vite\.config\.\w+)$/,
  /(?:^|\/)(?:[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|CMakeLists\.txt|meson\.build|BUILD(?:\.bazel)?)$/,
  /(?:^|\/)(?:Cargo\.toml|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gradle\.properties|gradlew|mvnw)$/,
  /\.(?:mk|[cf]sproj|slnx?)$/,
);
const CHECKING = /test|check|lint|verify|validate|(?<![a-z])ci(?![a-z])/i;
const RUNNER = /pytest|unittest|mocha|jest|vitest|rspec|lint|mypy|\btsc\b|[ -]test\b(?! -)/;
/** A script that the check runs may also be the program that is being mended. This tells that it judges one. */
const JUDGING = anyOf(RUNNER, /\b(?:tests|spec|expected|FAIL)\b|\btest\//);

export interface Sorting {
  root: string;
  checks: readonly string[];
  /** The `proof.tests` setting. */
  globs: readonly string[];
  /** Whether the checks ran tests at the start, and so lacked no manifest or script. */
  ranTests: boolean;
}

/** `oldText` is read only where the path does not tell. */
export function sorter({
  root,
  checks,
  globs,
  ranTests,
}: Sorting): (change: FileChange, oldText: () => Promise<string>) => Promise<FileKind> {
  const named = namedFiles(root, checks);
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const [isIncluded, isExcluded] = [globMatcher(included), globMatcher(excluded)];
  return async ({ path, before }, oldText) => {
    if (isExcluded(path)) return 'source';
    const name = path.slice(path.lastIndexOf('/') + 1);
    const isTest =
      included.length > 0
        ? isIncluded(path)
        : TEST.test(path) || (named.words.has(path) && before !== null && EXPECTATION.test(name));
    if (SETTING.test(path) || named.settings.has(path)) return 'recipe';
    const mayLaunch = named.programs.has(path) && /^[^.]*$|\.(?:ba)?sh$/.test(name) && !isIncluded(path);
    if (isTest) return mayLaunch && RUNNER.test(await oldText()) ? 'recipe' : 'test';
    if (HIDDEN.test(path) && !HIDDEN_FROM_CHECKS.test(path)) return 'recipe';
    // A new manifest or script may be what the check lacked, and so the work.
    if (before === null && !ranTests) return 'source';
    if (MANIFEST.test(path)) return 'recipe';
    if (!named.programs.has(path)) return name.endsWith('.sh') && CHECKING.test(name) ? 'recipe' : 'source';
    return CHECKING.test(path) || JUDGING.test(await oldText()) ? 'recipe' : 'source';
  };
}
