// The model APIs. Each is spoken by the file of its name in providers/wires.
interface Protocol {
  keyVariable: string;
  urlVariable: string;
  /** The vendor's own server, which needs a key unless it is `local`. */
  ownUrl: string;
  local?: true;
  /** Used on the vendor's own server only: no other can be assumed to have it. */
  defaultModel?: string;
  /** The vendor's model names. */
  models?: RegExp;
}

const OPENAI = {
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  ownUrl: 'https://api.openai.com/v1',
  defaultModel: 'gpt-5.5',
  models: /^(gpt|chatgpt|o\d)/i,
};

/** Where the environment sets up several and nothing settles it, the first wins. */
const TABLE = {
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    ownUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-5',
    models: /^claude/i,
  },
  openai: OPENAI,
  'openai-responses': OPENAI,
  gemini: {
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    ownUrl: 'https://generativelanguage.googleapis.com',
    defaultModel: 'gemini-3.8-flash',
    models: /^(models\/)?gemini/i,
  },
  ollama: {
    keyVariable: 'OLLAMA_API_KEY',
    urlVariable: 'OLLAMA_HOST',
    ownUrl: 'http://127.0.0.1:11434',
    local: true,
  },
} satisfies Record<string, Protocol>;

export type ProtocolName = keyof typeof TABLE;
export const PROTOCOLS: Record<ProtocolName, Protocol> = TABLE;
export const PROTOCOL_NAMES = Object.keys(TABLE) as ProtocolName[];

export function isOwnServer(protocol: ProtocolName, baseUrl: string): boolean {
  return new URL(baseUrl).host === new URL(PROTOCOLS[protocol].ownUrl).host;
}
