import { PROVIDER_NAMES } from '../../shared/config/schema';
import { describeOptions, type Option } from '../options';

const TASK = 'Task';
const MODEL = 'Model';
const PERMISSIONS = 'Permissions';
const DONE = 'What counts as done';
const BUDGETS = 'Budgets (for the whole run, subagents included; none unless given)';
const OUTPUT = 'Output';

// prettier-ignore
export const RUN_OPTIONS = {
  'task-file': { group: TASK, value: 'FILE', help: 'Read the task from a file.' },
  image: { group: TASK, value: 'FILE', help: 'Show the model an image with the task. Repeatable.' },
  resume: { group: TASK, value: 'ID', help: 'Give the task to a session, under the options given now. Name it by the start of its id, or by a journal file.' },
  continue: { group: TASK, help: "The same for this workspace's latest session." },
  cwd: { group: TASK, short: 'C', value: 'DIR', help: 'The workspace. Default: the current folder.' },
  'append-system-prompt': { group: TASK, value: 'TEXT', key: 'appendSystemPrompt', help: 'Add this to the system prompt.' },
  config: { group: TASK, value: 'FILE', help: 'Read this config file too (JSON, comments allowed).' },
  'trust-workspace': { group: TASK, help: "Let the workspace's .headway/config.json run checks, widen permissions and choose the model, and start the servers of its .mcp.json and .vscode/mcp.json." },

  provider: { group: MODEL, value: 'NAME', key: 'provider', help: `${PROVIDER_NAMES.join(', ')}. Default: found from the environment.` },
  model: { group: MODEL, value: 'NAME', key: 'model', help: "The model's name; for replay, the journal to play." },
  'fallback-model': { group: MODEL, value: 'NAME', key: 'fallbackModel', help: 'Go on with this model of the same provider when the first stays unavailable.' },
  'base-url': { group: MODEL, value: 'URL', key: 'baseUrl', help: 'The server: .../v1 for openai and openai-responses, the bare origin for the others.' },
  'api-key-command': { group: MODEL, value: 'COMMAND', key: 'apiKeyCommand', help: 'Get the key from what this prints, and again when it is old or refused.' },
  header: { group: MODEL, value: "'NAME: VALUE'", key: 'headers', kind: 'headers', help: 'Send this HTTP header to the server. Repeatable.' },
  'context-window': { group: MODEL, value: 'N', key: 'contextWindow', kind: 'number', help: "The model's window in tokens. Default: asked of the server, or from a table." },
  temperature: { group: MODEL, value: 'N', key: 'temperature', kind: 'number', help: "From 0 to 2. Default: the server's." },
  'top-p': { group: MODEL, value: 'N', key: 'topP', kind: 'number', help: "Above 0, up to 1. Default: the server's." },
  'reasoning-effort': { group: MODEL, value: 'LEVEL', key: 'reasoningEffort', help: 'none, minimal, low, medium, high, xhigh or max.' },
  'max-output-tokens': { group: MODEL, value: 'N', key: 'maxOutputTokens', kind: 'number', help: 'The cap on one reply.' },
  'stream-timeout': { group: MODEL, value: 'SECONDS', key: 'streamTimeout', kind: 'number', help: 'How long a reply may stay silent before it is retried.' },

  'permission-mode': { group: PERMISSIONS, value: 'MODE', key: 'permissions.mode', help: 'default (read only), accept-edits (edit files too), plan (change nothing, answer with a plan) or bypass (all that is not denied).' },
  allow: { group: PERMISSIONS, value: 'RULE', key: 'permissions.allow', kind: 'list', help: "Allow calls, such as 'bash(npm test*)' or 'edit_file(src/**)'. Repeatable." },
  deny: { group: PERMISSIONS, value: 'RULE', key: 'permissions.deny', kind: 'list', help: 'Refuse calls, in every mode. Repeatable.' },
  'allowed-tools': { group: PERMISSIONS, value: 'A,B', key: 'tools.allowed', kind: 'commas', help: 'Only these tools exist.' },
  'disallowed-tools': { group: PERMISSIONS, value: 'A,B', key: 'tools.disallowed', kind: 'commas', help: 'These tools do not exist.' },
  'pass-env': { group: PERMISSIONS, value: 'NAME', key: 'passEnv', kind: 'commas', help: 'Let commands see a variable that looks like a secret. Repeatable.' },
  sandbox: { group: PERMISSIONS, key: 'sandbox.enabled', help: 'Commands may write only in the workspace and a temporary folder, and have no network.' },
  'sandbox-network': { group: PERMISSIONS, key: 'sandbox.network', help: 'Let sandboxed commands use the network.' },
  'sandbox-writable': { group: PERMISSIONS, value: 'DIR', key: 'sandbox.writable', kind: 'list', help: 'Let sandboxed commands write there too. Repeatable.' },
  'sandbox-hide': { group: PERMISSIONS, value: 'PATH', key: 'sandbox.hide', kind: 'list', help: 'Hide that folder or file in the sandbox. Repeatable.' },

  check: { group: DONE, value: 'COMMAND', key: 'checks', kind: 'list', help: 'Must pass after the last write for the run to succeed. Repeatable.' },
  protect: { group: DONE, value: 'GLOB', key: 'protect', kind: 'list', help: 'These files must end the run as they began it. Repeatable.' },
  require: { group: DONE, value: 'LEVEL', key: 'require', help: 'The proof that a success needs: proven (a check fails without the change), passing (no concern) or doubtful.' },
  'no-baseline': { group: DONE, key: 'skipBaseline', help: 'Do not run the checks before the first turn.' },
  guard: { group: DONE, value: 'MODE', key: 'guard.mode', help: 'enforce (the default: end a run that is stuck), advise (only remind) or off.' },

  preset: { group: DONE, value: 'NAME', key: 'guard.preset', help: 'How soon the guard ends a run: default, frugal (sooner) or strict (at the third failure of a kind).' },
  rescue: { group: DONE, key: 'rescue', help: 'Give a stuck run one fresh start, without its looping turns.' },
  'rescue-model': { group: DONE, value: 'NAME', key: 'rescueModel', help: 'Hand that fresh start to another model of the same provider. Implies --rescue; with --attempts, it takes the later ones instead.' },
  attempts: { group: DONE, value: 'N', key: 'attempts', kind: 'number', help: 'If stuck or unverified, put the files back and try again, up to N times in all. The best is kept. Needs --check.' },

  'max-turns': { group: BUDGETS, value: 'N', key: 'budget.maxTurns', kind: 'number', help: 'Model replies.' },
  'max-total-tokens': { group: BUDGETS, value: 'N', key: 'budget.maxTotalTokens', kind: 'number', help: 'Input plus output tokens over all requests.' },
  'max-cost': { group: BUDGETS, value: 'USD', key: 'budget.maxCost', kind: 'number', help: "US dollars. The model's price must be known." },
  timeout: { group: BUDGETS, value: 'SECONDS', key: 'budget.timeout', kind: 'number', help: 'Time on the clock.' },

  'output-format': { group: OUTPUT, value: 'FORMAT', help: 'text (the default: answer on stdout, progress on stderr), json (the result alone) or stream-json (an event a line, the result last).' },
  journal: { group: OUTPUT, value: 'FILE', help: 'Also write the journal there, as for a CI artifact.' },
  patch: { group: OUTPUT, value: 'FILE', help: "Write the run's changes there, for git apply." },
  summary: { group: OUTPUT, value: 'FILE', help: 'Write an account of the run and its proof there, in Markdown, as for a pull request.' },
  atif: { group: OUTPUT, value: 'FILE', help: 'Write the run there as an ATIF trajectory, for Harbor.' },
  'output-schema': { group: OUTPUT, value: 'FILE', help: "A JSON Schema that the answer must fit. The result then has it as structured_output." },
  'exit-zero': { group: OUTPUT, help: 'Exit 0 in place of 3 to 6. The result stays truthful.' },
  help: { group: OUTPUT, short: 'h', help: 'Show this help.' },
  version: { group: OUTPUT, help: 'Show the version.' },
} satisfies Record<string, Option>;

export function runHelp(): string {
  return `A coding agent that knows when it is stuck, and shows when it is done. It works on a task unattended.

Usage: headless-runner [run] [options] "task"
       headless-runner [run] [options] --task-file FILE
       headless-runner [run] [options] -              (the task is on standard input)
       headless-runner [run] [options] "task" -       (standard input goes with the task)

Other commands, each with its own --help:
  config     Show the settings in force and their sources, or write a first config with --init.
  audit      Replay other agents' transcripts through the guard: where did the money go?
  proof      Say what the checks prove of a change in git, whoever made it. No model.
  report     Show stored runs as a table, or as one HTML file.
  hook       Put the guard inside Claude Code, Codex, Gemini CLI or Copilot.
  sessions   List or remove stored sessions.

Examples:
  headless-runner "Where is the retry logic, and what does it miss?"
  headless-runner "Make the tests pass" --permission-mode accept-edits \\
      --check "npm test" --require passing --max-turns 40
  headless-runner "Plan the move to ESM" --permission-mode plan \\
      --provider openai --base-url http://localhost:8080/v1 --model qwen3

${describeOptions(RUN_OPTIONS)}

Environment:
  OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY    Keys, if the server needs one.
  CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX, GOOGLE_GENAI_USE_VERTEXAI,
  AZURE_OPENAI_ENDPOINT    Use a company account, with that cloud's credentials.
  OLLAMA_HOST    Where Ollama listens.
  HEADWAY_PROVIDER, HEADWAY_MODEL, HEADWAY_BASE_URL    As the flags.
  HEADWAY_HOME    The folder of your config.json and of the journals.

Exit codes:
  0  finished, with every check passed     4  blocked: refused, or the model reported a blocker
  1  the model failed, or we did           5  the answer was never verified
  2  bad usage or configuration            6  a budget ran out
  3  stuck: the guard ended the run        130, 143  interrupted by SIGINT, SIGTERM

The full manual is docs/command.md.
`;
}
