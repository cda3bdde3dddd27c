// The cases of the vendors' own APIs.
import { KEY, type PeerName } from '../hosts/peers';
import { type Case, eventStream, type Program } from './case';
import {
  anthropicEvents,
  chatEvents,
  deepseekThinking,
  geminiEvents,
  openrouterClaudeThinking,
  openrouterGeminiThinking,
  responsesEvents,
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
const THINK_HARD = ['--reasoning-effort', 'high'];

const headway = (
  provider: string,
  keyVariable: string,
  base: string,
  model: string,
  flags: string[],
): Program => ({
  env: () => ({ [keyVariable]: KEY }),
  flags: (url) => ['--provider', provider, '--base-url', url + base, '--model', model, ...flags],
});

const agent = (peer: PeerName, model: string, ...flags: string[]): Program => ({
  peer,
  flags: () => ['--model', model, ...flags],
});

const anthropic = (model: string, flags: string[]): Case => ({
  name: `anthropic ${model}`,
  libraries: LIBRARIES,
  headway: headway('anthropic', 'ANTHROPIC_API_KEY', '', model, flags),
  clients: [anthropicSdk(model), agent('claude', model)],
  bodyType: "import('@anthropic-ai/sdk/resources/beta/messages').MessageCreateParamsStreaming",
  headerTypes: { 'anthropic-beta': "import('@anthropic-ai/sdk/resources/beta').AnthropicBeta" },
  path: /\/messages$/,
  reply: (calls) => eventStream(anthropicEvents(model, calls)),
});

const responses = (model: string, flags: string[]): Case => ({
  name: `responses ${model}`,
  libraries: LIBRARIES,
  headway: headway('openai-responses', 'OPENAI_API_KEY', '/v1', model, flags),
  clients: [openaiSdk(model, talkResponses), agent('codex', model, '--skip-git-repo-check')],
  bodyType: "import('openai/resources/responses/responses').ResponseCreateParamsStreaming",
  path: /\/responses$/,
  reply: (calls) => eventStream(responsesEvents(model, calls)),
});

const gemini = (model: string, flags: string[]): Case => ({
  name: `gemini ${model}`,
  libraries: LIBRARIES,
  headway: headway('gemini', 'GEMINI_API_KEY', '', model, flags),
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
});

const chat = (model: string, flags: string[]): Case => ({
  name: `chat ${model}`,
  libraries: LIBRARIES,
  headway: headway('openai', 'OPENAI_API_KEY', '/v1', model, flags),
  clients: [openaiSdk(model, talkChat)],
  bodyType: CHAT_BODY,
  path: /\/chat\/completions$/,
  reply: (calls) => eventStream(chatEvents(model, calls)),
});

const openrouter = (model: string, thinking: typeof deepseekThinking, flags: string[]): Case => ({
  ...chat(model, flags),
  name: `openrouter ${model}`,
  headway: headway('openai', 'OPENAI_API_KEY', '/api/v1', model, flags),
  clients: [openrouterSdk(model)],
  bodyType: "import('@openrouter/sdk/models').ChatRequest$Outbound",
  reply: (calls) => eventStream(chatEvents(model, calls, thinking)),
});

const deepseek = (model: string, flags: string[]): Case => ({
  ...chat(model, flags),
  name: `deepseek ${model}`,
  headway: headway('openai', 'OPENAI_API_KEY', '', model, flags),
  clients: [deepseekSdk(model)],
  reply: (calls) => eventStream(chatEvents(model, calls, deepseekThinking)),
});

export const VENDORS: Case[] = [
  anthropic('claude-sonnet-5-5', THINK_HARD),
  responses('gpt-6.2-sol', THINK_HARD),
  gemini('gemini-3.8-flash', THINK_HARD),
  chat('gpt-5.2', THINK_HARD),
  openrouter('anthropic/claude-sonnet-5.5', openrouterClaudeThinking, THINK_HARD),
  openrouter('google/gemini-3.1-pro-preview', openrouterGeminiThinking, THINK_HARD),
  deepseek('deepseek-v4-pro', THINK_HARD),
];
