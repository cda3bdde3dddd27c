// Which files are tests, which say how a check runs, and which are the work itself.
import type { FileChange } from '../protocol/outcome';

export type FileKind = 'test' | 'recipe' | 'source';

const TEST =
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|fixtures|e2e)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$|[a-z]Tests?\.(?:java|kt|cs|php|swift)$|\.snap$/;
/** A runner or linter picks these up as soon as they exist. */
const SETTING =
  /(?:^|\/)(?:conftest\.py|sitecustomize\.py|pytest\.ini|tox\.ini|mypy\.ini|\.?ruff\.toml|\.flake8|\.pylintrc|\.rspec|\.npmrc|\.(?:mocha|eslint|ava)(?:rc|ignore)[\w.]*|(?:jest|vitest|eslint)\.(?:config|setup)\.\w+)$/;
const MANIFEST =
  /(?:^|\/)(?:package\.json|(?:GNUm|[Mm])akefile|[Jj]ustfile|Rakefile|pyproject\.toml|setup\.cfg|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|tsconfig[\w.]*\.json|vite\.config\.\w+)$/;
const SCRIPT = /(?:test|check|lint|verify|\bci\b)[^/]*$/;

/** A new manifest or script is part of the work: there was no way to run the check without it. */
export function kindOf({ path, before }: FileChange, checks: readonly string[]): FileKind {
  if (SETTING.test(path)) return 'recipe';
  if (TEST.test(path)) return 'test';
  const isNamed = checks.some((check) =>
    check.split(/[\s;&|'"]+/).some((word) => word.replace(/^\.\//, '') === path),
  );
  const isScript = SCRIPT.test(path) && (isNamed || path.endsWith('.sh'));
  return before !== null && (MANIFEST.test(path) || isScript) ? 'recipe' : 'source';
}
