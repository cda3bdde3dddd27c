// The command that runs a project's tests, as its files tell. It is a suggestion: nothing is run to find it.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { tryRead } from './files';
import { repositoryTop } from './tree';

/** A folder in which whatever cannot be read is simply not there. */
class Folder {
  readonly names: string[] = [];

  constructor(readonly path: string) {
    try {
      this.names = readdirSync(path).sort();
    } catch {
      // See above.
    }
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.names.includes(name));
  }

  text(name: string): string {
    return new TextDecoder().decode(tryRead(join(this.path, name)));
  }

  /** Whether one of the files matches, outside its `#` and `;` comments. */
  says(pattern: RegExp, ...names: string[]): boolean {
    return names.some((name) => pattern.test(this.text(name).replace(/(^[ \t]*;|#).*/gm, '')));
  }

  child(name: string): Folder {
    return new Folder(join(this.path, name));
  }

  /** This folder and those above it in its repository, where a monorepo keeps its lock file. */
  lineage(top = repositoryTop(this.path) ?? this.path): Folder[] {
    return this.path === top ? [this] : [this, ...new Folder(dirname(this.path)).lineage(top)];
  }
}

type Finder = (project: Folder) => string | undefined;

const Manifest = z
  .object({
    scripts: z.object({ test: z.string() }).optional().catch(undefined),
    packageManager: z.string().optional().catch(undefined),
  })
  .catch({});
const manifestOf = (folder: Folder): z.infer<typeof Manifest> =>
  Manifest.parse(parse(folder.text('package.json'), [], { allowTrailingComma: true }));

const PACKAGE_MANAGERS = [
  { name: 'pnpm', locks: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'], command: 'pnpm test' },
  { name: 'yarn', locks: ['yarn.lock'], command: 'yarn test' },
  // `bun test` is its own runner, and ignores the script.
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], command: 'bun run test' },
  { name: 'npm', locks: ['package-lock.json', 'npm-shrinkwrap.json'], command: 'npm test' },
];

const node: Finder = (project) => {
  const script = manifestOf(project).scripts?.test.trim();
  // `npm init` writes a script that only complains.
  if (!script || /^echo\s+("[^"]*"|'[^']*'|[^&|;]*)\s*((&&|;)\s*exit \d+)?$/.test(script)) return undefined;
  for (const folder of project.lineage()) {
    const declared = manifestOf(folder).packageManager?.split('@')[0];
    const manager =
      PACKAGE_MANAGERS.find(({ name }) => name === declared) ??
      PACKAGE_MANAGERS.find(({ locks }) => folder.has(...locks));
    if (manager) return manager.command;
  }
  return 'npm test';
};

const PYTHON_ENVIRONMENTS = {
  'uv.lock': 'uv',
  'poetry.lock': 'poetry',
  'pdm.lock': 'pdm',
  Pipfile: 'pipenv',
};
const PYTHON_SETTINGS = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'Pipfile'];

const python: Finder = (project) => {
  const [, tool] = Object.entries(PYTHON_ENVIRONMENTS).find(([file]) => project.has(file)) ?? [];
  const [pytest, interpreter] = tool
    ? [`${tool} run pytest`, `${tool} run python`]
    : ['pytest', process.platform === 'win32' ? 'python' : 'python3'];
  const places = ['tests', 'test', '.'].map((name) => ({ name, folder: project.child(name) }));
  const requirements = project.names.filter((name) => /requirements.*\.txt$/.test(name));
  if (
    places.some(({ folder }) => folder.has('pytest.ini', '.pytest.ini', 'pytest.toml', 'conftest.py')) ||
    project.says(/\bpytest\b/, ...PYTHON_SETTINGS, ...requirements)
  )
    return pytest;
  if (project.says(/^\[(tool\.tox|testenv)\b/m, ...PYTHON_SETTINGS) || project.has('tox.toml')) return 'tox';
  if (project.says(/\bdjango\b/, 'manage.py')) return `${interpreter} manage.py test`;
  for (const { name, folder } of places) {
    const files = folder.names.filter((file) => /^test.*\.py$|_test\.py$/.test(file));
    if (files.length === 0) continue;
    // unittest would pass over plain functions, and over files that are named otherwise.
    if (!files.every((file) => file.startsWith('test') && folder.says(/TestCase\b/, file))) return pytest;
    return `${interpreter} -m unittest${name === '.' || folder.has('__init__.py') ? '' : ` discover -s ${name}`}`;
  }
  return undefined;
};

const cargo: Finder = (project) => {
  if (!project.has('Cargo.toml')) return undefined;
  return project.says(/^\s*\[workspace]/m, 'Cargo.toml') ? 'cargo test --workspace' : 'cargo test';
};

const go: Finder = (project) => (project.has('go.mod') ? 'go test ./...' : undefined);

const jvm: Finder = (project) => {
  if (project.has('pom.xml')) return project.has('mvnw') ? './mvnw test' : 'mvn test';
  if (!project.names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name))) return undefined;
  return project.has('gradlew') ? './gradlew test' : 'gradle test';
};

const dotnet: Finder = (project) =>
  project.names.some((name) => /\.(slnx?|[cf]sproj|vbproj)$/.test(name)) ? 'dotnet test' : undefined;

const ruby: Finder = (project) => {
  const bundled = project.has('Gemfile') ? 'bundle exec ' : '';
  if (
    project.has('.rspec') ||
    project.child('spec').has('spec_helper.rb') ||
    project.says(/\brspec\b/, 'Gemfile')
  )
    return `${bundled}rspec`;
  if (project.child('bin').has('rails')) return 'bin/rails test';
  return project.says(/\bTestTask\b|\btask[ (]+(:test\b|test:|["']test["'])/, 'Rakefile')
    ? `${bundled}rake test`
    : undefined;
};

const recipes: Finder = (project) => {
  if (project.says(/^([\w.-]+ +)*test( +[\w.-]+)* *:(?!:*=)/m, 'GNUmakefile', 'makefile', 'Makefile'))
    return 'make test';
  const justfiles = project.names.filter((name) => /^\.?justfile$/i.test(name));
  return project.says(/^@?test( [^:\n]*)?:(?!=)/m, ...justfiles) ? 'just test' : undefined;
};

const FINDERS = [node, python, cargo, go, jvm, dotnet, ruby, recipes];

/** Always words of our own, never the project's, so it is safe to show and to quote. */
export function testCommand(root: string): string | undefined {
  const project = new Folder(root);
  for (const find of FINDERS) {
    const command = find(project);
    if (command) return command;
  }
  return undefined;
}
