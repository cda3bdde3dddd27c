// A provider on one of the editor's own models. The editor's API is passed in, so this file runs without it.
import type * as vscode from 'vscode';
import { messageOf } from '../../shared/protocol/errors';
import type { Message, Reply } from '../../shared/protocol/messages';
import { ReplyDraft } from '../../shared/providers/draft';
import { orNothing, sendable, sendableId } from '../../shared/providers/history';
import { withMarkupCalls } from '../../shared/providers/markup';
import {
  type ModelRequest,
  type Provider,
  ProviderError,
  type ReplyOptions,
} from '../../shared/providers/provider';

type Api = typeof vscode;

const NAME = 'vscode';
const JUSTIFICATION = 'Headway sends the model your task, and the files and command output that it asks for.';
const OVERFLOW = /token limit|context[ _](length|window)|too (long|large)|too many tokens/i;
const HOPELESS = /quota|allowance|not supported|model_not_supported|filtered|\b40[0-4]\b/i;

/** The API cannot forbid calls, so without tools the earlier calls become text: servers refuse them otherwise. */
function messageFor(api: Api, message: Message, toolsOff: boolean): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = api;
  if (message.role === 'assistant') {
    const calls = message.calls
      .map(sendable)
      .map(({ id, name, input, json }) =>
        toolsOff
          ? new Text(`\n(Called ${name} with ${json})`)
          : new api.LanguageModelToolCallPart(id, name, input),
      );
    const isBare = calls.length > 0 && !message.text.trim();
    return Chat.Assistant(isBare ? calls : [new Text(orNothing(message.text)), ...calls]);
  }
  const text =
    orNothing(message.text) + (message.images?.length ? '\n(This model cannot be sent images.)' : '');
  if (message.role === 'user') return Chat.User(text);
  if (toolsOff) return Chat.User(`Result of ${message.name}:\n${text}`);
  return Chat.User([new api.LanguageModelToolResultPart(sendableId(message.callId), [new Text(text)])]);
}

function failureOf(api: Api, error: unknown, name: string): ProviderError {
  if (error instanceof ProviderError) return error;
  const words = messageOf(error);
  const fatal = (what: string, fault?: ProviderError['fault']): ProviderError =>
    new ProviderError(`${name} ${what}: ${words}`, 'fatal', { fault });
  const code = error instanceof api.LanguageModelError ? error.code : undefined;
  if (code === 'NoPermissions') return fatal('may not be used (allow Headway in the Accounts menu)');
  if (code === 'NotFound') return fatal('is no longer there (choose another model)', 'not_found');
  if (code === 'Blocked') return fatal('is blocked, perhaps by a quota', 'quota');
  if (OVERFLOW.test(words)) return new ProviderError(`${name} needs a shorter request: ${words}`, 'overflow');
  return HOPELESS.test(words) ? fatal('refused') : new ProviderError(`${name} failed: ${words}`, 'transient');
}

export function editorProvider(api: Api, model: vscode.LanguageModelChat, silenceSeconds: number): Provider {
  async function stream(
    request: ModelRequest,
    draft: ReplyDraft,
    token: vscode.CancellationToken,
    onPart: () => void,
  ): Promise<void> {
    const { system, toolsOff } = request;
    // The API has no system role.
    const messages = [
      api.LanguageModelChatMessage.User(system),
      ...request.messages.map((message) => messageFor(api, message, toolsOff)),
    ];
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: parameters,
    }));
    const response = await model.sendRequest(
      messages,
      { justification: JUSTIFICATION, ...(!toolsOff && { tools }) },
      token,
    );
    for await (const part of response.stream) {
      if (token.isCancellationRequested) return;
      onPart();
      if (part instanceof api.LanguageModelTextPart) draft.addText(part.value);
      else if (part instanceof api.LanguageModelToolCallPart)
        draft.calls.calls.push({ id: part.callId, name: part.name, arguments: JSON.stringify(part.input) });
      if (draft.closed) return;
    }
  }

  async function reply(request: ModelRequest, { signal, onDelta }: ReplyOptions): Promise<Reply> {
    signal.throwIfAborted();
    const draft = new ReplyDraft(NAME, onDelta);
    const cancellation = new api.CancellationTokenSource();
    // A model may ignore its token, or wait on a consent dialog; stopping waits for neither.
    let giveUp = (): void => undefined;
    const givenUp = new Promise<never>((_, reject) => {
      giveUp = () =>
        reject(new ProviderError(`${model.name} was silent for ${silenceSeconds} s`, 'transient'));
    });
    const silence = setTimeout(giveUp, silenceSeconds * 1000);
    signal.addEventListener('abort', giveUp);
    try {
      await Promise.race([stream(request, draft, cancellation.token, () => silence.refresh()), givenUp]);
    } catch (error) {
      signal.throwIfAborted();
      throw failureOf(api, error, model.name);
    } finally {
      clearTimeout(silence);
      signal.removeEventListener('abort', giveUp);
      cancellation.cancel();
      cancellation.dispose();
    }
    draft.close();
    // The API reports no usage, so the draft estimates it.
    const sent = JSON.stringify(request, (key, value: unknown) => (key === 'base64' ? undefined : value));
    const finished = draft.finish(Buffer.byteLength(sent));
    if (!finished) throw new ProviderError(`${model.name} gave no reply`, 'transient');
    return request.toolsOff ? { ...finished, calls: [] } : withMarkupCalls(finished, request.tools);
  }

  return {
    name: NAME,
    // Not the bare id, which would find the vendor's list price; that is not what the user pays.
    model: `${model.id} (${model.vendor})`,
    reply,
    capabilities: () => Promise.resolve({ contextWindow: model.maxInputTokens || undefined, images: false }),
  };
}
