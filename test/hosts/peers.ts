// Other people's agents: how each is pointed at the scripted model, and what it calls its tools.
import type { Call } from './protocols';

export interface Agent {
  package: string;
  /** Under node_modules. Install scripts are skipped, so a native program is named where it lies. */
  program: string;
  /** For a run without a terminal. The task follows them. */
  args: string[];
  /** The flags that let every call through. */
  permitAll: string[];
  env: (url: string) => Record<string, string>;
  /** By their paths in the home folder. */
  files?: (url: string) => Record<string, string>;
  /** A tool that only the main agent has, where a background agent calls the model too. */
  mainTool?: string;
  shell: (command: string) => Call;
  read: (path: string) => Call;
  /** Replaces one whole line. */
  edit: (path: string, from: string, to: string) => Call;
}

export const KEY = 'not-a-real-key';
export const MODEL = 'scripted';

const codexShell = (cmd: string): Call => ({ name: 'exec_command', args: { cmd } });

export const PEERS = {
  claude: {
    package: '@anthropic-ai/claude-code',
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    args: ['-p'],
    permitAll: ['--dangerously-skip-permissions'],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    shell: (command) => ({ name: 'Bash', args: { command } }),
    read: (path) => ({ name: 'Read', args: { file_path: path } }),
    edit: (path, from, to) => ({ name: 'Edit', args: { file_path: path, old_string: from, new_string: to } }),
  },
  codex: {
    package: '@openai/codex',
    program: '.bin/codex',
    args: ['exec'],
    permitAll: ['--dangerously-bypass-approvals-and-sandbox'],
    env: () => ({ SCRIPTED_KEY: KEY }),
    files: (url) => ({
      '.codex/config.toml': [
        `model = "${MODEL}"`,
        'model_provider = "scripted"',
        'analytics.enabled = false',
        'check_for_update_on_startup = false',
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY" }`,
      ].join('\n'),
    }),
    // It reads and edits through its shell.
    shell: codexShell,
    read: (path) => codexShell(`cat '${path}'`),
    edit: (path, from, to) => {
      const patch = [
        '*** Begin Patch',
        `*** Update File: ${path}`,
        '@@',
        `-${from}`,
        `+${to}`,
        '*** End Patch',
      ];
      return codexShell(["apply_patch <<'EOF'", ...patch, 'EOF'].join('\n'));
    },
  },
  gemini: {
    package: '@google/gemini-cli',
    program: '.bin/gemini',
    args: ['-p'],
    permitAll: ['--yolo'],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
    read: (path) => ({ name: 'read_file', args: { file_path: path } }),
    edit: (path, from, to) => ({
      name: 'replace',
      args: { file_path: path, instruction: 'Swap the line.', old_string: from, new_string: to },
    }),
  },
  opencode: {
    package: 'opencode-ai',
    program: `opencode-linux-${process.arch}/bin/opencode`,
    args: ['run', '--model', `scripted/${MODEL}`],
    permitAll: ['--auto'],
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            models: { [MODEL]: {} },
            options: { apiKey: KEY, baseURL: `${url}/v1` },
          },
        },
        share: 'disabled',
        autoupdate: false,
      }),
    }),
    shell: (command) => ({ name: 'bash', args: { command, description: 'The next step' } }),
    read: (path) => ({ name: 'read', args: { filePath: path } }),
    edit: (path, from, to) => ({ name: 'edit', args: { filePath: path, oldString: from, newString: to } }),
  },
  pi: {
    package: '@earendil-works/pi-coding-agent',
    program: '.bin/pi',
    args: ['--model', MODEL, '--provider', 'scripted', '-p'],
    permitAll: [],
    env: () => ({ PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' }),
    files: (url) => ({
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          scripted: { api: 'openai-completions', apiKey: KEY, baseUrl: `${url}/v1`, models: [{ id: MODEL }] },
        },
      }),
    }),
    shell: (command) => ({ name: 'bash', args: { command } }),
    read: (path) => ({ name: 'read', args: { path } }),
    edit: (path, from, to) => ({ name: 'edit', args: { path, edits: [{ oldText: from, newText: to }] } }),
  },
  qwen: {
    package: '@qwen-code/qwen-code',
    program: '.bin/qwen',
    args: ['--auth-type', 'openai', '-p'],
    permitAll: ['--yolo'],
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: MODEL }),
    files: () => ({
      '.qwen/settings.json': JSON.stringify({
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
    mainTool: 'agent',
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
    read: (path) => ({ name: 'read_file', args: { file_path: path } }),
    edit: (path, from, to) => ({ name: 'edit', args: { file_path: path, old_string: from, new_string: to } }),
  },
} satisfies Record<string, Agent>;

export type PeerName = keyof typeof PEERS;
