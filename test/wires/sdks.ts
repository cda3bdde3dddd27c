// The conversation through each vendor's SDK. The SDK gathers the reply, so what goes back is its work.
import { KEY } from '../hosts/peers';
import { type Load, resultOf, type Sdk, SYSTEM, TASK, TOOL } from './case';

export const LIBRARIES = {
  folder: 'sdks',
  versions: {
    '@ai-sdk/deepseek': '3.0.94',
    '@anthropic-ai/sdk': '1.25.0',
    '@google/genai': '3.6.1',
    '@openrouter/ai-sdk-provider': '3.1.0',
    '@openrouter/sdk': '1.3.19',
    ai: '7.1.5',
    openai: '7.79.0',
  },
};

const { name, description, parameters } = TOOL;

export async function talkMessages(client, model: string) {
  const messages: object[] = [{ role: 'user', content: TASK }];
  const tools = [{ name, description, input_schema: parameters }];
  const request = { model, max_tokens: 32_000, thinking: { type: 'adaptive' }, system: SYSTEM, tools };
  const ask = () => client.messages.stream({ ...request, messages }).finalMessage();
  const { role, content } = await ask();
  const results = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, input }) => ({ type: 'tool_result', tool_use_id: id, content: resultOf(input) }));
  messages.push({ role, content }, { role: 'user', content: results });
  await ask();
}

export async function talkResponses(client, model: string) {
  const input: object[] = [{ role: 'user', content: TASK }];
  const tools = [{ type: 'function', ...TOOL, strict: false }];
  const request = {
    model,
    store: false,
    include: ['reasoning.encrypted_content'],
    instructions: SYSTEM,
    tools,
  };
  const ask = () => client.responses.stream({ ...request, input }).finalResponse();
  const { output } = await ask();
  const results = output
    .filter(({ type }) => type === 'function_call')
    .map((call) => ({
      type: 'function_call_output',
      call_id: call.call_id,
      output: resultOf(JSON.parse(call.arguments)),
    }));
  input.push(...output, ...results);
  await ask();
}

export function talkChat(client, model: string) {
  const messages = [
    { role: 'system', content: SYSTEM },
    { role: 'user', content: TASK },
  ];
  const tools = [{ type: 'function', function: { ...TOOL, parse: JSON.parse, function: resultOf } }];
  return client.chat.completions.runTools({ model, stream: true, messages, tools }).done();
}

export async function talkGemini(client, model: string) {
  const tools = [{ functionDeclarations: [{ name, description, parametersJsonSchema: parameters }] }];
  const config = { systemInstruction: SYSTEM, tools, thinkingConfig: { includeThoughts: true } };
  const chat = client.chats.create({ model, config });
  const ask = async (message) => {
    const calls = [];
    for await (const chunk of await chat.sendMessageStream({ message }))
      calls.push(...(chunk.functionCalls ?? []));
    return calls;
  };
  const calls = await ask(TASK);
  await ask(
    calls.map(({ id, args }) => ({ functionResponse: { id, name, response: { output: resultOf(args) } } })),
  );
}

async function talkAiSdk(load: Load, model, providerOptions = {}) {
  const { streamText, jsonSchema, stepCountIs } = await load('ai');
  const tools = { [name]: { description, inputSchema: jsonSchema(parameters), execute: resultOf } };
  await streamText({ model, system: SYSTEM, prompt: TASK, tools, providerOptions, stopWhen: stepCountIs(2) })
    .text;
}

export const anthropicSdk = (model: string): Sdk => ({
  library: '@anthropic-ai/sdk',
  async talk(load, baseURL) {
    const { Anthropic } = await load(this.library);
    await talkMessages(new Anthropic({ baseURL, apiKey: KEY }), model);
  },
});

export const openaiSdk = (model: string, talk: typeof talkChat): Sdk => ({
  library: 'openai',
  async talk(load, url) {
    const { OpenAI } = await load(this.library);
    await talk(new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY }), model);
  },
});

export const geminiSdk = (model: string): Sdk => ({
  library: '@google/genai',
  async talk(load, baseUrl) {
    const { GoogleGenAI } = await load(this.library);
    await talkGemini(new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl } }), model);
  },
});

export const openrouterSdk = (model: string): Sdk => ({
  library: '@openrouter/ai-sdk-provider',
  async talk(load, url) {
    const { createOpenRouter } = await load(this.library);
    await talkAiSdk(load, createOpenRouter({ baseURL: `${url}/api/v1`, apiKey: KEY }).chat(model));
  },
});

export const deepseekSdk = (model: string): Sdk => ({
  library: '@ai-sdk/deepseek',
  async talk(load, baseURL) {
    const { createDeepSeek } = await load(this.library);
    const deepseek = { thinking: { type: 'enabled' }, reasoningEffort: 'high' };
    await talkAiSdk(load, createDeepSeek({ baseURL, apiKey: KEY })(model), { deepseek });
  },
});
