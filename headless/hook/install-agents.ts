// Where each agent keeps its hooks, and how it wants them written.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { shellLine } from '../../shared/workspace/quote';

/** The words of one command, for each kind of shell. */
export interface CommandLine {
  posix: string;
  powershell: string;
  /** How long the agent must wait for it. */
  seconds: number;
}

export interface Agent {
  title: string;
  userFile: (env: NodeJS.ProcessEnv) => string;
  projectFile: string;
  events: string[];
  /** Those that only a hook with checks needs. */
  checkEvents?: string[];
  handler: (line: CommandLine, onWindows: boolean) => Record<string, string | number>;
  /** For an agent that reads a folder of files, of which one is ours: its text without hooks. Handlers stand in no groups there. */
  ownFile?: string;
  nextStep: string;
}

const TIMEOUT_SECONDS = 10;
/** After the checks' time is up, for ending their processes and putting files back. */
const TIDYING_SECONDS = 30;

const inFolder = (chosen: string | undefined, usual: string, file: string): string =>
  resolve(chosen || join(homedir(), usual), file);

// prettier-ignore
export const AGENTS = {
  claude: {
    title: 'Claude Code',
    userFile: (env) => inFolder(env.CLAUDE_CONFIG_DIR, '.claude', 'settings.json'),
    projectFile: '.claude/settings.json',
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch', 'UserPromptSubmit', 'PreCompact', 'Stop', 'SubagentStop', 'SessionEnd'],
    // On Windows it uses Git Bash.
    handler: ({ posix, seconds }) => ({ type: 'command', command: posix, timeout: seconds }),
    nextStep: 'Restart Claude Code. /hooks lists the hooks.',
  },
  codex: {
    title: 'Codex',
    userFile: (env) => inFolder(env.CODEX_HOME, '.codex', 'hooks.json'),
    projectFile: '.codex/hooks.json',
    events: ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'PreCompact', 'Stop'],
    checkEvents: ['SubagentStop'],
    handler: ({ posix, powershell, seconds }, onWindows) => ({ type: 'command', command: onWindows ? powershell : posix, timeout: seconds }),
    nextStep: 'Start Codex and trust the hooks in /hooks: until then it skips them. It reads the hooks of a project only if it trusts the project. Unattended, pass it --dangerously-bypass-hook-trust.',
  },
  gemini: {
    title: 'Gemini CLI',
    userFile: (env) => inFolder(env.GEMINI_CLI_HOME, '', '.gemini/settings.json'),
    projectFile: '.gemini/settings.json',
    events: ['BeforeTool', 'AfterTool', 'BeforeAgent', 'AfterAgent', 'BeforeModel', 'PreCompress'],
    handler: ({ posix, powershell, seconds }, onWindows) => ({ type: 'command', name: 'headway', command: onWindows ? powershell : posix, timeout: seconds * 1000 }),
    nextStep: 'Restart Gemini CLI in a folder that it trusts. /hooks lists the hooks.',
  },
  copilot: {
    title: 'Copilot',
    userFile: (env) => inFolder(env.COPILOT_HOME, '.copilot', 'hooks/headway.json'),
    projectFile: '.github/hooks/headway.json',
    events: ['preToolUse', 'postToolUse', 'postToolUseFailure', 'userPromptSubmitted', 'agentStop', 'preCompact'],
    // It refuses every call while a hook fails, as ours would once Node or the package has moved.
    handler: ({ posix, powershell, seconds }) => ({ type: 'command', bash: `${posix}; exit 0`, powershell: `${powershell}; exit 0`, timeoutSec: seconds }),
    ownFile: '{\n  "version": 1\n}\n',
    nextStep: 'Restart Copilot.',
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;

export const commandLine = (words: string[], checkSeconds?: number): CommandLine => ({
  seconds: checkSeconds === undefined ? TIMEOUT_SECONDS : checkSeconds + TIDYING_SECONDS,
  // Gemini CLI expands $NAME in its settings even between quotes, so the two are kept apart.
  posix: shellLine(words).replaceAll('$', () => "$''"),
  powershell: `& ${shellLine(words, 'powershell')}`,
});

const WORD = String.raw`(?:[\w./:-]|'[^']*'|\\')+`;
const WRITTEN = new RegExp(
  String.raw`^(?:& )?${WORD} ${WORD} hook \w+(?: --(?:check|protect|require|timeout) ${WORD})*(?:; exit 0)?$`,
);

export const callsGuard = (command: string, name: AgentName): boolean =>
  new RegExp(String.raw`\bheadless-runner(?:\.cjs|@\S+)?['"]? hook ${name}\b`).test(command);

export const hasChecks = (command: string): boolean => / hook \w+ --check /.test(command);

/** Whether `commandLine` wrote it, for any copy of Node and the package. A command that a person built around ours is theirs. */
export const isGenerated = (command: string): boolean =>
  WRITTEN.test(command) && /headless-runner\.cjs'? hook /.test(command);
