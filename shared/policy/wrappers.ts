import { isAmong, parseOptions } from './options';
import { programOf, type Arg } from './words';

/** Programs that run the rest of their arguments, with their options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    builtin: '',
    busybox: '',
    command: '',
    doas: '-u -C',
    env: '-u -C -S -P --unset --chdir --split-string',
    exec: '-a',
    nice: '-n --adjustment',
    nohup: '',
    setsid: '',
    stdbuf: '-i -o -e --input --output --error',
    sudo: '-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot',
    time: '-f -o --format --output',
    timeout: '-k -s --kill-after --signal',
    xargs: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars',
  }),
);
const SHELLS = /^(ba|da|z|k|a)?sh$/;
const GIT_GLOBALS = '-C -c --git-dir --work-tree --namespace --config-env';
const RUN_TIME: Arg = { text: '…', value: '…', kind: 'unknown' };

/** What a command runs in its turn: other commands, or the source of scripts. */
export function unwrap([name, ...args]: Arg[]): (Arg[] | string)[] {
  if (!name) return [];
  const program = programOf(name.value);
  if (program === 'eval') return [sourceOf(afterOptions(args, ''))];
  if (program === 'trap') return [sourceOf(afterOptions(args, '').slice(0, 1))];
  if (program === 'find') return findCommands(args);
  if (program === 'git') {
    // So that a rule for `git push` sees `git -C dir push`.
    const rest = afterOptions(args, GIT_GLOBALS);
    return rest.length < args.length ? [[name, ...rest]] : [];
  }
  if (SHELLS.test(program)) return shellScript(args);
  if (program === 'source' || program === '.') return isInput(afterOptions(args, '')[0]) ? [[RUN_TIME]] : [];
  const valued = WRAPPERS.get(program);
  return valued === undefined ? [] : wrappedBy(program, args, valued);
}

function wrappedBy(program: string, args: Arg[], valued: string): (Arg[] | string)[] {
  const { options } = parseOptions(valuesOf(args), valued, true);
  const option = (names: string): { value?: string | undefined } | undefined =>
    options.find(({ name }) => isAmong(name, names));
  if (program === 'command' && option('-v -V')) return [];
  const operands = afterOptions(args, valued).slice(program === 'timeout' ? 1 : 0);
  const split = program === 'env' ? option('-S --split-string')?.value : undefined;
  if (split !== undefined) return [['env', split, ...operands.map(({ text }) => text)].join(' ')];
  const start = operands.findIndex(({ value }) => !/^(\w+=|-$)/.test(value));
  if (start < 0) return [];
  return [[...operands.slice(start), ...(program === 'xargs' ? [RUN_TIME] : [])]];
}

function shellScript(args: Arg[]): (Arg[] | string)[] {
  const flag = args.findIndex(({ value }) => /^-[a-zA-Z]+$/.test(value) && value.includes('c'));
  // A shell takes `+e` as an option too, and `-` as `--`.
  const words = valuesOf(args.slice(Math.max(flag, 0))).map((word) =>
    word === '-' ? '--' : word.replace(/^\+/, '-'),
  );
  const { options, operands } = parseOptions(words, '-o -O --rcfile --init-file', true);
  const script = args.slice(args.length - operands.length).slice(0, 1);
  if (flag >= 0) return [sourceOf(script)];
  const has = (names: string): boolean => options.some(({ name }) => isAmong(name, names));
  const fromInput = has('-s') || isInput(script[0]) || (operands.length === 0 && !has('--version --help'));
  return fromInput ? [[RUN_TIME]] : [];
}

/** A script "file" that is a pipe. A process substitution has such a name too. */
function isInput(file: Arg | undefined): boolean {
  return file !== undefined && /^\/(dev\/stdin|(dev|proc\/self)\/fd\/)/.test(file.value);
}

function findCommands(args: Arg[]): Arg[][] {
  const commands: Arg[][] = [];
  let open: Arg[] | undefined;
  for (const arg of args) {
    if (arg.value === ';' || arg.value === '+') open = undefined;
    else if (open) open.push(arg.value === '{}' ? RUN_TIME : arg);
    else if (/^-(exec|ok)(dir)?$/.test(arg.value)) commands.push((open = []));
  }
  return commands;
}

/** A script that is put together at run time could run anything. */
function sourceOf(args: Arg[]): Arg[] | string {
  return args.every(({ kind }) => kind === 'fixed') ? valuesOf(args).join(' ') : [RUN_TIME];
}

function afterOptions(args: Arg[], valued: string): Arg[] {
  return args.slice(args.length - parseOptions(valuesOf(args), valued, true).operands.length);
}

function valuesOf(args: Arg[]): string[] {
  return args.map(({ value }) => value);
}
