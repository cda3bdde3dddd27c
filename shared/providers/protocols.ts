import type { Config } from '../config/schema';
import type { Wire } from './wire';

export type ProtocolName = Exclude<NonNullable<Config['provider']>, 'replay'>;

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
  load(): Promise<{ wire: Wire }>;
}

const OPENAI = {
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  ownUrl: 'https://api.openai.com/v1',
  defaultModel: 'gpt-5.5',
  models: /^(gpt|chatgpt|o\d)/i,
};

/** Where the environment sets up several and nothing settles it, the first wins. */
export const PROTOCOLS: Record<ProtocolName, Protocol> = {
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    ownUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-5',
    models: /^claude/i,
    load: () => import('./anthropic'),
  },
  openai: { ...OPENAI, load: () => import('./openai') },
  'openai-responses': { ...OPENAI, load: () => import('./openai-responses') },
  gemini: {
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    ownUrl: 'https://generativelanguage.googleapis.com',
    defaultModel: 'gemini-3.8-flash',
    models: /^(models\/)?gemini/i,
    load: () => import('./gemini'),
  },
  ollama: {
    keyVariable: 'OLLAMA_API_KEY',
    urlVariable: 'OLLAMA_HOST',
    ownUrl: 'http://127.0.0.1:11434',
    local: true,
    load: () => import('./ollama'),
  },
};

export function isOwnServer(protocol: ProtocolName, baseUrl: string): boolean {
  return new URL(baseUrl).host === new URL(PROTOCOLS[protocol].ownUrl).host;
}
