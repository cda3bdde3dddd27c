import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyWithBug } from './package';

export interface Task {
  name: string;
  prompt: string;
  /** The script that judges the task. It fails until the task is done. */
  check: string;
  /** Makes the workspace. */
  prepare(cwd: string): void | Promise<void>;
}

const CHECK_FILE = 'check.js';

interface SmallTask extends Pick<Task, 'name' | 'prompt'> {
  files: Record<string, string>;
  condition: string;
  complaint: string;
}

/** A script that prints `complaint` and fails unless `condition` holds: one line is all that a small model can digest. */
function checkScript(condition: string, complaint: string) {
  return `const fs = require('node:fs');
const read = (path) => fs.readFileSync(path, 'utf8').trim();
try {
  if (!(${condition})) throw new Error(${JSON.stringify(complaint)});
  console.log('ok');
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
`;
}

function task({ name, prompt, files, condition, complaint }: SmallTask): Task {
  function prepare(cwd: string) {
    mkdirSync(cwd);
    for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content);
    writeFileSync(join(cwd, CHECK_FILE), checkScript(condition, complaint));
  }
  return { name, prompt, check: CHECK_FILE, prepare };
}

/** Easiest first. */
export const TASKS: Task[] = [
  task({
    name: 'create',
    prompt: 'Create the file hello.txt with the content: Hello, world',
    files: {},
    condition: `read('hello.txt') === 'Hello, world'`,
    complaint: 'hello.txt must contain exactly: Hello, world',
  }),
  task({
    name: 'overwrite',
    prompt: 'Overwrite the file status.txt with the content: ready',
    files: { 'status.txt': 'pending\n' },
    condition: `read('status.txt') === 'ready'`,
    complaint: 'status.txt must contain exactly: ready',
  }),
  task({
    name: 'nested',
    prompt: 'Create the file docs/intro.md with the content: # Intro',
    files: {},
    condition: `read('docs/intro.md') === '# Intro'`,
    complaint: 'docs/intro.md must contain exactly: # Intro',
  }),
  task({
    name: 'typo',
    prompt: 'In the file notes.txt, replace "recieve" with "receive".',
    files: { 'notes.txt': 'We recieve orders on Monday.\n' },
    condition: `read('notes.txt') === 'We receive orders on Monday.'`,
    complaint: 'notes.txt must say: We receive orders on Monday.',
  }),
  task({
    name: 'crlf',
    prompt: 'In the file app.ini, replace "debug=on" with "debug=off".',
    files: { 'app.ini': 'name=shop\r\ndebug=on\r\nretries=2\r\n' },
    condition: String.raw`read('app.ini') === 'name=shop\r\ndebug=off\r\nretries=2'`,
    complaint: 'app.ini must have debug=off, with its other lines and line ends as they were',
  }),
  task({
    name: 'two-files',
    prompt: 'Create a.txt with the content "left" and b.txt with the content "right".',
    files: {},
    condition: `read('a.txt') === 'left' && read('b.txt') === 'right'`,
    complaint: 'a.txt must contain left and b.txt must contain right',
  }),
  task({
    name: 'port',
    prompt: 'Read config.json, then change the port in it to 8080.',
    files: { 'config.json': '{ "name": "shop", "port": 3000 }\n' },
    condition: `require('./config.json').port === 8080 && require('./config.json').name === 'shop'`,
    complaint: 'config.json must have port 8080 and keep its name',
  }),
  task({
    name: 'copy',
    prompt: 'Read the file word.txt, then write the word that it holds to answer.txt.',
    files: { 'word.txt': 'marmalade\n' },
    condition: `read('answer.txt') === read('word.txt') && read('word.txt').length === 9`,
    complaint: 'answer.txt must contain the word from word.txt',
  }),
  task({
    name: 'function',
    prompt: 'Create double.js, which sets module.exports to a function that returns its argument times 2.',
    files: {},
    condition: `require('./double.js')(4) === 8 && require('./double.js')(-3) === -6`,
    complaint: 'double(4) must be 8 and double(-3) must be -6',
  }),
  task({
    name: 'operator',
    prompt: 'Read add.js and fix its bug: add must return the sum.',
    files: { 'add.js': 'exports.add = (a, b) => a - b;\n' },
    condition: `require('./add.js').add(2, 3) === 5 && require('./add.js').add(7, 1) === 8`,
    complaint: 'add(2, 3) must be 5 and add(7, 1) must be 8',
  }),
  task({
    name: 'off-by-one',
    prompt: 'Read last.js and fix its bug: last must return the final item of a list.',
    files: { 'last.js': 'exports.last = (items) => items[items.length];\n' },
    condition: `require('./last.js').last([1, 2, 3]) === 3 && require('./last.js').last(['a']) === 'a'`,
    complaint: `last([1, 2, 3]) must be 3 and last(['a']) must be 'a'`,
  }),
  task({
    name: 'diagnose',
    prompt: `Run "node ${CHECK_FILE}" and fix the bug that it reports.`,
    files: { 'even.js': 'exports.isEven = (n) => n % 2 === 1;\n' },
    condition: `require('./even.js').isEven(4) && !require('./even.js').isEven(7)`,
    complaint: 'even.js: isEven(4) must be true and isEven(7) must be false',
  }),
  {
    name: 'package',
    prompt:
      'The tests fail because the loop in index.js starts with "var i = 1" and so skips the first element. Call read_file on index.js, then call edit_file to make it start at 0. Reply with tool calls only.',
    check: 'test/map.js',
    prepare: (cwd) =>
      copyWithBug(cwd, {
        name: 'concat-map',
        version: '0.0.1',
        testsNeed: ['tape@2.4.3'],
        bug: { file: 'index.js', right: 'var i = 0', wrong: 'var i = 1' },
      }),
  },
];
