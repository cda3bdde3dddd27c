// The cases of company accounts. Headway and the SDK get the same variables, and nothing else.
import { KEY } from '../hosts/peers';
import { amazonStream, googleFile, googleTokens } from '../providers/clouds';
import { type Case, eventStream, type Sdk } from './case';
import { INTENDED } from './intended';
import { anthropicEvents, geminiEvents, responsesEvents } from './replies';
import { LIBRARIES, talkGemini, talkMessages, talkResponses } from './sdks';
import { VENDORS } from './vendors';

/** The last releases to speak our version of the API. */
const ANTHROPIC = {
  folder: 'anthropic-clouds',
  versions: {
    '@anthropic-ai/bedrock-sdk': '0.36.0',
    '@anthropic-ai/sdk': '0.137.0',
    '@anthropic-ai/vertex-sdk': '0.22.0',
  },
};
const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };
const [CLAUDE, GEMINI, GPT] = ['claude-sonnet-5-5', 'gemini-3.8-flash', 'gpt-6.2-sol'];
const PROFILE = `us.anthropic.${CLAUDE}`;

const direct = (name: string) => VENDORS.find((it) => it.name === name);
const { bodyType: messagesBody, headerTypes } = direct(`anthropic ${CLAUDE}`);

function both(model: string, variables: Sdk['env'], sdk: Sdk): Pick<Case, 'headway' | 'clients'> {
  const setting = {
    env: (url) => ({ ...NO_METADATA, ...variables(url) }),
    files: (url) => ({ '.config/gcloud/application_default_credentials.json': googleFile(url) }),
  };
  return { headway: { ...setting, flags: () => ['--model', model] }, clients: [{ ...setting, ...sdk }] };
}

const claudeSdk = (library: string, client: string, model: string): Sdk => ({
  library,
  talk: async (load) => talkMessages(new (await load(library))[client](), model),
});

const bedrock = (way: string, credentials: Record<string, string>): Case => ({
  name: `bedrock with ${way}`,
  libraries: ANTHROPIC,
  ...both(
    PROFILE,
    (url) => ({
      CLAUDE_CODE_USE_BEDROCK: '1',
      AWS_REGION: 'us-west-2',
      ANTHROPIC_BEDROCK_BASE_URL: url,
      ...credentials,
    }),
    claudeSdk('@anthropic-ai/bedrock-sdk', 'AnthropicBedrock', PROFILE),
  ),
  bodyType: `Omit<${messagesBody}, 'model' | 'stream'>`,
  headerTypes,
  path: /\/invoke-with-response-stream$/,
  reply: (calls) => amazonStream(anthropicEvents(CLAUDE, calls)),
});

const azure = (OPENAI_API_VERSION: string): Case => ({
  name: `azure ${OPENAI_API_VERSION}`,
  libraries: LIBRARIES,
  ...both(GPT, (url) => ({ AZURE_OPENAI_ENDPOINT: url, AZURE_OPENAI_API_KEY: KEY, OPENAI_API_VERSION }), {
    library: 'openai',
    talk: async (load) => talkResponses(new (await load('openai')).AzureOpenAI(), GPT),
  }),
  bodyType: direct(`responses ${GPT}`).bodyType,
  path: /\/responses$/,
  reply: (calls) => eventStream(responsesEvents(GPT, calls)),
});

export const CLOUDS: Case[] = [
  bedrock('a key', { AWS_BEARER_TOKEN_BEDROCK: KEY }),
  {
    ...bedrock('a signature', {
      AWS_ACCESS_KEY_ID: 'AKID',
      AWS_SECRET_ACCESS_KEY: KEY,
      AWS_SESSION_TOKEN: KEY,
    }),
    intended: [
      {
        difference: /^header: .* (authorization: Sign(ature|edHeaders)=|x-amz-(date|content-sha256):)/,
        reason:
          "A signature covers the time and each client's own headers and body. A unit test holds ours to the SDK's.",
      },
    ],
  },
  {
    name: 'vertex claude',
    libraries: ANTHROPIC,
    ...both(
      CLAUDE,
      (url) => ({
        CLAUDE_CODE_USE_VERTEX: '1',
        CLOUD_ML_REGION: 'us-east5',
        ANTHROPIC_VERTEX_PROJECT_ID: 'project',
        GOOGLE_CLOUD_PROJECT: 'project',
        ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      }),
      claudeSdk('@anthropic-ai/vertex-sdk', 'AnthropicVertex', CLAUDE),
    ),
    bodyType: `Omit<${messagesBody}, 'model'>`,
    headerTypes,
    path: /:streamRawPredict$/,
    reply: (calls) => eventStream(anthropicEvents(CLAUDE, calls)),
    aside: (path) => googleTokens(path, KEY),
  },
  {
    name: 'vertex gemini',
    libraries: LIBRARIES,
    ...both(
      GEMINI,
      (url) => ({
        GOOGLE_GENAI_USE_VERTEXAI: 'true',
        GOOGLE_CLOUD_PROJECT: 'project',
        GOOGLE_CLOUD_LOCATION: 'europe-west4',
        GOOGLE_VERTEX_BASE_URL: url,
      }),
      {
        library: '@google/genai',
        async talk(load) {
          const { GoogleGenAI } = await load(this.library);
          const { GOOGLE_CLOUD_PROJECT: project, GOOGLE_CLOUD_LOCATION: location } = process.env;
          // With a base URL, the SDK puts the project in the path only if it is given as an option.
          await talkGemini(new GoogleGenAI({ project, location }), GEMINI);
        },
      },
    ),
    bodyType: direct(`gemini ${GEMINI}`).bodyType,
    path: /:streamGenerateContent$/,
    reply: (calls) => eventStream(geminiEvents(GEMINI, calls)),
    intended: [
      ...INTENDED.gemini.slice(1),
      {
        difference: /^turn: @google\/genai has, and we lack, callId \d /,
        reason: 'Vertex AI gets no call ids, which it refuses for many models.',
      },
    ],
    aside: (path) => googleTokens(path, KEY),
  },
  azure('2025-04-01-preview'),
];
