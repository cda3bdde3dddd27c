// Disables each removal of a tool in turn, in a copy of the source, and expects a test of whole sessions to fail.
// Most are a constant or an argument outside the registry, which Stryker does not mutate.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SPEC = 'test/agent/surface.test.ts';
const MOCHA = [
  'node_modules/mocha/bin/mocha.js',
  SPEC,
  '--reporter=json',
  '--fgrep=neither offered nor reachable',
];
const COPIED = ['shared', 'test/support', SPEC, 'package.json', 'tsconfig.json', '.mocharc.json'];
const EVERY_TOOL = `import { BUILTIN_TOOLS } from '../tools/builtin';
import { Registry } from '../tools/registry';
const everyTool = new Registry(BUILTIN_TOOLS);
`;

/** What is removed, the file in shared/, its code, and the code without the removal. */
const REMOVALS = [
  ['ask_user needs a person', 'tools/ask-user', 'needsPerson: true,', ''],
  ['enter_plan_mode needs a person', 'tools/enter-plan-mode', 'needsPerson: true,', ''],
  ['exit_plan_mode needs a person', 'tools/exit-plan-mode', 'needsPerson: true,', ''],
  ['enter_plan_mode needs exit_plan_mode', 'tools/enter-plan-mode', "needs: 'exit_plan_mode',", ''],
  ['job needs bash', 'tools/job', "needs: 'bash',", ''],
  ['no tool without the one it needs', 'tools/registry', 'has(needs)', 'true'],
  ['no personal tool unwatched', 'tools/registry', 'watched || ', 'true || '],
  ['only allowed tools', 'tools/registry', 'allowed?.includes(name) ?? true', 'true'],
  ['no disallowed tool', 'tools/registry', '!disallowed.includes(name)', 'true'],
  ['no agent tool in a subagent', 'tools/registry', 'tool !== agentTool', 'true'],
  ['no personal tool in a subagent', 'tools/registry', 'agentTool && !tool.needsPerson', 'agentTool'],
  ['the session says who watches', 'agent/session', 'watched: options.person !== undefined', 'watched: true'],
  [
    'the lists reach the registry',
    'agent/outfit',
    'createRegistry(config.tools',
    'createRegistry({ disallowed: [] }',
  ],
  ['a subagent gets fewer tools', 'agent/subagent', 'registry.forSubagent()', 'registry'],
  [
    "a subagent gets only its parent's tools",
    'agent/subagent',
    'registry.forSubagent()',
    'everyTool.forSubagent()',
  ],
  ["only the agent's own tools are offered", 'agent/model', 'agent.registry.specs', 'everyTool.specs'],
  ["only the agent's own tools are found", 'agent/prepare', 'registry.find(', 'everyTool.find('],
  ['no tool in a wrap-up', 'agent/model', "purpose !== 'turn'", "purpose === 'compaction'"],
  ['no tool in a compaction', 'agent/model', "purpose !== 'turn'", "purpose === 'wrap_up'"],
  ['no call from a reply without tools', 'agent/model', 'toolsOff ? [] : ', ''],
];

const copy = mkdtempSync(join(tmpdir(), 'removals-'));
process.on('exit', () => rmSync(copy, { recursive: true }));
for (const path of COPIED) cpSync(path, join(copy, path), { recursive: true });
symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction');

/** The title of the first test whose assertion fails. Code that merely crashes proves nothing. */
function firstFailure() {
  const { stdout, stderr } = spawnSync(process.execPath, [...MOCHA, '--bail'], {
    cwd: copy,
    encoding: 'utf8',
  });
  if (!stdout.startsWith('{')) throw new Error(`The tests did not run.\n${stderr}`);
  const [failure] = JSON.parse(stdout).failures;
  if (failure && failure.err.code !== 'ERR_ASSERTION') throw new Error(failure.err.stack);
  return failure?.title;
}

const broken = firstFailure();
if (broken) throw new Error(`With nothing disabled, a test fails: ${broken}`);

let noticed = 0;
for (const [removal, file, code, disabled] of REMOVALS) {
  const path = join(copy, `shared/${file}.ts`);
  const source = readFileSync(path, 'utf8');
  if (source.split(code).length !== 2) throw new Error(`shared/${file}.ts must hold \`${code}\` once.`);
  writeFileSync(path, (disabled.includes('everyTool') ? EVERY_TOOL : '') + source.replace(code, disabled));
  const failure = firstFailure();
  writeFileSync(path, source);
  console.log(failure ? `noticed   ${removal}: "${failure}"` : `UNNOTICED ${removal}`);
  if (failure) noticed++;
}
console.log(`${noticed} of ${REMOVALS.length} disabled removals fail a test.`);
if (noticed < REMOVALS.length) process.exitCode = 1;
