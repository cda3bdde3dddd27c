import type { Config } from '../config/schema';
import type { Wire } from './wire';

export type ProtocolName = Exclude<NonNullable<Config['provider']>, 'replay'>;

interface Protocol {
  keyVariable: string;
  urlVariable: string;
  /** The vendor's own server, which always needs a key. */
  ownUrl: string;
  /** Used on the vendor's own server only: no other can be assumed to have it. */
  defaultModel: string;
  /** The vendor's model names. */
  models: RegExp;
  load(): Promise<{ wire: Wire }>;
}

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
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    ownUrl: 'https://api.openai.com/v1',
    defaultModel: 'gpt-5.5',
    models: /^(gpt|chatgpt|o\d)/i,
    load: () => import('./openai'),
  },
};

export function isOwnServer(protocol: ProtocolName, baseUrl: string): boolean {
  return new URL(baseUrl).host === new URL(PROTOCOLS[protocol].ownUrl).host;
}
