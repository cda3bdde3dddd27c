// The cases of the vendors' own APIs.
import { KEY, type PeerName } from '../hosts/peers';
import { type Case, eventStream, IMAGE, type Intended, type Program } from './case';
import { INTENDED } from './intended';
import {
  anthropicEvents,
  chatEvents,
  deepseekThinking,
  geminiEvents,
  openrouterClaudeThinking,
  openrouterGeminiThinking,
  responsesEvents,
  type Thinking,
} from './replies';
import {
  anthropicSdk,
  deepseekSdk,
  geminiSdk,
  LIBRARIES,
  openaiSdk,
  openrouterSdk,
  talkChat,
  talkResponses,
} from './sdks';

const CHAT_BODY = "import('openai/resources/chat/completions').ChatCompletionCreateParamsStreaming";

/** The last release to speak our version of the API, whose types still have `temperature`. */
const OLDER_ANTHROPIC = { folder: 'older-anthropic', versions: { '@anthropic-ai/sdk': '0.137.0' } };

/** Between them, these make Headway send every field that a flag can bring about. */
const VARIANTS = [
  [],
  ['--reasoning-effort', 'max', '--max-output-tokens', '9000', '--image', IMAGE],
  ['--reasoning-effort', 'none', '--temperature', '0.5', '--top-p', '0.9'],
];

const headway = (provider: string, keyVariable: string, base: string, model: string): Program => ({
  env: () => ({ [keyVariable]: KEY }),
  flags: (url) => ['--provider', provider, '--base-url', url + base, '--model', model],
});

const agent = (peer: PeerName, model: string, ...flags: string[]): Program => ({
  peer,
  flags: () => ['--model', model, ...flags],
});

const anthropic = (model: string): Case => ({
  name: `anthropic ${model}`,
  libraries: LIBRARIES,
  variants: VARIANTS,
  headway: headway('anthropic', 'ANTHROPIC_API_KEY', '', model),
  clients: [anthropicSdk(model), agent('claude', model)],
  bodyType: "import('@anthropic-ai/sdk/resources/beta/messages').MessageCreateParamsStreaming",
  headerTypes: { 'anthropic-beta': "import('@anthropic-ai/sdk/resources/beta').AnthropicBeta" },
  path: /\/messages$/,
  reply: (calls) => eventStream(anthropicEvents(model, calls)),
  intended: [...INTENDED.anthropicSdk, ...INTENDED.claudeCode],
});

const responses = (model: string): Case => ({
  name: `responses ${model}`,
  libraries: LIBRARIES,
  variants: VARIANTS,
  headway: headway('openai-responses', 'OPENAI_API_KEY', '/v1', model),
  clients: [openaiSdk(model, talkResponses), agent('codex', model, '--skip-git-repo-check')],
  bodyType: "import('openai/resources/responses/responses').ResponseCreateParamsStreaming",
  path: /\/responses$/,
  reply: (calls) => eventStream(responsesEvents(model, calls)),
});

const gemini = (model: string): Case => ({
  name: `gemini ${model}`,
  libraries: LIBRARIES,
  variants: VARIANTS,
  headway: headway('gemini', 'GEMINI_API_KEY', '', model),
  clients: [geminiSdk(model), agent('gemini', model)],
  // The SDK has a type for each part of the body, but none for the whole.
  bodyType: `{
    contents: import('@google/genai').Content[];
    systemInstruction?: import('@google/genai').Content;
    tools?: import('@google/genai').Tool[];
    toolConfig?: import('@google/genai').ToolConfig;
    generationConfig?: import('@google/genai').GenerationConfig;
  }`,
  path: /:streamGenerateContent$/,
  reply: (calls) => eventStream(geminiEvents(model, calls)),
  intended: INTENDED.gemini,
});

const chat = (model: string): Case => ({
  name: `chat ${model}`,
  libraries: LIBRARIES,
  variants: VARIANTS,
  headway: headway('openai', 'OPENAI_API_KEY', '/v1', model),
  clients: [openaiSdk(model, talkChat)],
  bodyType: CHAT_BODY,
  path: /\/chat\/completions$/,
  reply: (calls) => eventStream(chatEvents(model, calls)),
});

const openrouter = (model: string, thinking: Thinking, intended: Intended[] = []): Case => ({
  ...chat(model),
  name: `openrouter ${model}`,
  headway: headway('openai', 'OPENAI_API_KEY', '/api/v1', model),
  clients: [openrouterSdk(model)],
  bodyType: "import('@openrouter/sdk/models').ChatRequest$Outbound",
  reply: (calls) => eventStream(chatEvents(model, calls, thinking)),
  intended: [...INTENDED.openrouter, ...intended],
});

const deepseek = (model: string): Case => ({
  ...chat(model),
  name: `deepseek ${model}`,
  headway: headway('openai', 'OPENAI_API_KEY', '', model),
  clients: [deepseekSdk(model)],
  reply: (calls) => eventStream(chatEvents(model, calls, deepseekThinking)),
});

export const VENDORS: Case[] = [
  anthropic('claude-sonnet-5-5'),
  { ...anthropic('claude-haiku-4-5'), libraries: OLDER_ANTHROPIC, intended: INTENDED.claudeCode },
  responses('gpt-6.2-sol'),
  gemini('gemini-3.8-flash'),
  chat('gpt-5.2'),
  openrouter('anthropic/claude-sonnet-5.5', openrouterClaudeThinking, INTENDED.openrouterClaude),
  openrouter('google/gemini-3.1-pro-preview', openrouterGeminiThinking),
  deepseek('deepseek-v4-pro'),
];
