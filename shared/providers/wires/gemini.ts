// Google's generateContent protocol.
import * as z from 'zod';
import type { Image, Message, Reply } from '../../protocol/messages';
import { lookUp } from '../catalogue';
import type { ReplyDraft } from '../draft';
import { serverSentEvents } from '../framing';
import { isBlank, type MessageOf, orNothing, sendable, sendableId } from '../history';
import { type ModelRequest, ProviderError } from '../provider';
import { type Endpoint, maybeNumber, maybeText, type Wire } from '../wire';

/** Google's stand-in for a call that Gemini did not sign, without which it refuses the request. */
const UNSIGNED = 'skip_thought_signature_validator';

/** Older models take a number of tokens, and later ones one of four levels. */
const THINKING = {
  none: { budget: 0, level: 'MINIMAL' },
  minimal: { budget: 512, level: 'MINIMAL' },
  low: { budget: 1024, level: 'LOW' },
  medium: { budget: 8192, level: 'MEDIUM' },
  high: { budget: 24_576, level: 'HIGH' },
  xhigh: { budget: 24_576, level: 'HIGH' },
  max: { budget: 24_576, level: 'HIGH' },
};

const Part = z.lazy(() =>
  z.object({
    text: maybeText,
    thought: z.boolean().nullish(),
    thoughtSignature: maybeText,
    functionCall: z.object({ id: maybeText, name: maybeText, args: z.unknown().optional() }).nullish(),
  }),
);

const Chunk = z.lazy(() =>
  z.object({
    candidates: z
      .array(
        z.object({
          content: z.object({ parts: z.array(Part).nullish() }).nullish(),
          finishReason: maybeText,
        }),
      )
      .nullish(),
    promptFeedback: z.object({ blockReason: maybeText }).nullish(),
    usageMetadata: z
      .object({
        promptTokenCount: maybeNumber,
        cachedContentTokenCount: maybeNumber,
        candidatesTokenCount: maybeNumber,
        thoughtsTokenCount: maybeNumber,
      })
      .nullish(),
  }),
);

const BLOCKED = /SAFETY|RECITATION|PROHIBITED_CONTENT|BLOCKLIST|SPII|LANGUAGE/;

export const wire: Wire = {
  framing: serverSentEvents,
  route: ({ apiKey, baseUrl, model }) => {
    // The base URL is the bare origin, but is often written with the version.
    const version = /\/v1(alpha|beta)?\/*$/.test(baseUrl) ? '' : '/v1beta';
    const resource = /^(models|tunedModels)\//.test(model) ? model : `models/${model}`;
    return {
      path: `${version}/${resource}:streamGenerateContent`,
      query: { alt: 'sse' },
      headers: { ...(apiKey && { 'x-goog-api-key': apiKey }) },
    };
  },
  body,
  read,
};

function body({ system, messages, tools, toolsOff }: ModelRequest, endpoint: Endpoint): object {
  const { maxOutputTokens, temperature, topP } = endpoint;
  // `parameters` takes only a subset of JSON Schema, and refuses the rest.
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  return {
    generationConfig: { maxOutputTokens, temperature, topP, thinkingConfig: thinking(endpoint) },
    ...(tools.length > 0 && {
      tools: [{ functionDeclarations }],
      ...(toolsOff && { toolConfig: { functionCallingConfig: { mode: 'NONE' } } }),
    }),
    ...(!isBlank(system) && { systemInstruction: { parts: [{ text: system }] } }),
    contents: conversation(messages),
  };
}

function thinking({ model, reasoningEffort }: Endpoint): object | undefined {
  const entry = lookUp(model);
  // Unless asked, the server sends no thoughts, and the guard could not see them go round in circles.
  if (!reasoningEffort) return entry?.reasonsByDefault ? { includeThoughts: true } : undefined;
  const { budget, level } = THINKING[reasoningEffort];
  const amount = entry?.thinking === 'budget' ? { thinkingBudget: budget } : { thinkingLevel: level };
  return { ...amount, includeThoughts: reasoningEffort !== 'none' };
}

function conversation(messages: readonly Message[]): object[] {
  const turns: object[] = [];
  // The results of a batch must make one turn. Their images follow it, which every model accepts.
  let results: MessageOf<'tool'>[] = [];
  messages.forEach((message, index) => {
    if (message.role === 'user') turns.push(user(orNothing(message.text), message.images));
    else if (message.role === 'assistant') turns.push({ role: 'model', parts: modelParts(message) });
    else {
      results.push(message);
      if (messages[index + 1]?.role === 'tool') return;
      turns.push({ role: 'user', parts: results.map(resultPart) });
      const images = results.flatMap((result) => result.images ?? []);
      if (images.length > 0) turns.push(user('The images from these tool results:', images));
      results = [];
    }
  });
  return turns;
}

function user(text: string, images: Image[] = []): object {
  const parts = images.map(({ media_type, base64 }) => ({
    inlineData: { mimeType: media_type, data: base64 },
  }));
  return { role: 'user', parts: [{ text }, ...parts] };
}

function modelParts({ text, reasoning, calls }: MessageOf<'assistant'>): object[] {
  const signature = reasoning.find((it) => it.provider === 'gemini' && it.signature)?.signature;
  const speaks = calls.length === 0 || !isBlank(text);
  // Of parallel calls, only the first is signed.
  const first = (speaks ? undefined : signature) ?? UNSIGNED;
  return [
    ...(speaks ? [{ text: orNothing(text), thoughtSignature: signature }] : []),
    ...calls.map((call, index) => {
      const { id, name, input } = sendable(call);
      const thoughtSignature = call.signature ?? (index === 0 ? first : undefined);
      return { functionCall: { id, name, args: input }, thoughtSignature };
    }),
  ];
}

function resultPart({ callId, name, text, isError }: MessageOf<'tool'>): object {
  return {
    functionResponse: {
      id: sendableId(callId),
      name: sendable({ id: '', name, arguments: '{}' }).name,
      response: { [isError ? 'error' : 'output']: orNothing(text) },
    },
  };
}

function read(event: unknown, draft: ReplyDraft): void {
  const { candidates, promptFeedback, usageMetadata: usage } = Chunk.parse(event);
  if (usage) {
    draft.count({
      input_tokens: usage.promptTokenCount,
      output_tokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
      cache_read_tokens: usage.cachedContentTokenCount,
    });
  }
  if (promptFeedback?.blockReason) draft.endWith('refusal');
  const { content, finishReason } = candidates?.[0] ?? {};
  for (const part of content?.parts ?? []) readPart(part, draft);
  if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED') draft.endWith(stopOf(finishReason));
}

function readPart(part: z.infer<typeof Part>, draft: ReplyDraft): void {
  const { text, thought, thoughtSignature: signature, functionCall } = part;
  if (thought) draft.addThinking(text);
  else draft.addText(text);
  if (functionCall) {
    // Calls come whole, so two that look alike are still two.
    const { id, name, args } = functionCall;
    const call = { id: id ?? '', name: name ?? '', arguments: JSON.stringify(args ?? {}) };
    draft.calls.calls.push({ ...call, ...(signature && { signature }) });
  } else if (signature) draft.thought.signature = signature;
}

function stopOf(reason: string): Reply['stop'] {
  if (reason === 'STOP') return 'end';
  if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return 'length';
  if (BLOCKED.test(reason)) return 'refusal';
  // Such as MALFORMED_FUNCTION_CALL: the server dropped a call, and the text before it is no answer.
  throw new ProviderError(`broke off the reply (${reason})`, 'transient');
}
