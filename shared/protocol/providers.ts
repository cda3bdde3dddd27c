// The model APIs. Each is spoken by the file of its name in providers/wires.
interface Protocol {
  /** The vendor, as people name it. */
  label: string;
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
  label: 'OpenAI',
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  ownUrl: 'https://api.openai.com/v1',
  models: /^(gpt|chatgpt|o\d)/i,
};

/** Where the environment sets up several and nothing settles it, the first wins. */
const TABLE = {
  anthropic: {
    label: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    ownUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-6',
    models: /^claude/i,
  },
  // Later models call tools over the Responses API only.
  openai: { ...OPENAI, defaultModel: 'gpt-5.5' },
  'openai-responses': { ...OPENAI, defaultModel: 'gpt-6.2-sol' },
  gemini: {
    label: 'Google Gemini',
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    ownUrl: 'https://generativelanguage.googleapis.com',
    defaultModel: 'gemini-3.8-flash',
    models: /^(models\/)?gemini/i,
  },
  ollama: {
    label: 'Ollama',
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

/** Company accounts. Each is opened by the file of its name in providers/accounts. */
export const ACCOUNT_NAMES = ['bedrock', 'vertex', 'azure'] as const;
export type AccountName = (typeof ACCOUNT_NAMES)[number];

/** One vendor's models in one cloud, with the variables of those vendors' own tools. */
export interface Offer {
  account: AccountName;
  protocol: ProtocolName;
  label: string;
  /** The first that is set turns it on or off. Without any, `urlVariable` turns it on. */
  switches?: string[];
  urlVariable: string;
  /** A key spares signing in. */
  keyVariables: string[];
  projectVariables?: string[];
  modelVariables: string[];
  defaultModel?: string;
  /** Left out where customers name the models themselves. */
  models?: RegExp;
  hosts: RegExp;
}

const CLAUDE_MODEL = ['ANTHROPIC_MODEL', 'ANTHROPIC_DEFAULT_SONNET_MODEL'];
const GOOGLE_PROJECT = ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_PROJECT_ID', 'GCLOUD_PROJECT'];
const VERTEX_HOSTS = /^([a-z\d-]+-)?aiplatform\.(\w+\.rep\.)?googleapis\.com$/;

export const AZURE: Offer = {
  account: 'azure',
  protocol: 'openai-responses',
  label: 'Azure OpenAI',
  urlVariable: 'AZURE_OPENAI_ENDPOINT',
  keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_OPENAI_AD_TOKEN'],
  modelVariables: ['AZURE_OPENAI_DEPLOYMENT', 'AZURE_OPENAI_DEPLOYMENT_NAME'],
  hosts: /\.(openai|cognitiveservices)\.azure\.com$/,
};

/** Where several are on and the model's name does not settle it, the first wins. */
export const OFFERS: readonly Offer[] = [
  {
    account: 'bedrock',
    protocol: 'anthropic',
    label: 'Claude on Amazon Bedrock',
    switches: ['CLAUDE_CODE_USE_BEDROCK'],
    urlVariable: 'ANTHROPIC_BEDROCK_BASE_URL',
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    modelVariables: CLAUDE_MODEL,
    defaultModel: 'claude-sonnet-5-5',
    models: /^(claude|([\w-]+\.)?anthropic\.|arn:)/,
    hosts: /(^|\.)bedrock-runtime(-fips)?\.[a-z\d-]+\.(vpce\.)?amazonaws\.com$/,
  },
  {
    account: 'vertex',
    protocol: 'anthropic',
    label: 'Claude on Vertex AI',
    switches: ['CLAUDE_CODE_USE_VERTEX'],
    urlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
    keyVariables: [],
    projectVariables: ['ANTHROPIC_VERTEX_PROJECT_ID', ...GOOGLE_PROJECT],
    modelVariables: CLAUDE_MODEL,
    defaultModel: TABLE.anthropic.defaultModel,
    models: TABLE.anthropic.models,
    hosts: VERTEX_HOSTS,
  },
  {
    account: 'vertex',
    protocol: 'gemini',
    label: 'Gemini on Vertex AI',
    switches: ['GOOGLE_GENAI_USE_ENTERPRISE', 'GOOGLE_GENAI_USE_VERTEXAI'],
    urlVariable: 'GOOGLE_VERTEX_BASE_URL',
    keyVariables: ['GOOGLE_API_KEY'],
    projectVariables: GOOGLE_PROJECT,
    modelVariables: ['GEMINI_MODEL'],
    defaultModel: TABLE.gemini.defaultModel,
    models: /^((models\/)?gemini|(projects|publishers)\/)/i,
    hosts: VERTEX_HOSTS,
  },
  AZURE,
];
