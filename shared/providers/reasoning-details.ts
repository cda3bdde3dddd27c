// OpenRouter's `reasoning_details`: any vendor's signed or encrypted reasoning, carried in chat completions.
import * as z from 'zod';
import type { Reasoning } from '../protocol/messages';
import type { ReplyDraft } from './draft';
import { maybeNumber, maybeText } from './wire';

const TEXT = 'reasoning.text';
const SUMMARY = 'reasoning.summary';
/** Vendors that refuse reasoning text without its signature. */
const SIGNS_TEXT = /^(anthropic|google)-/;

export const Details = z.lazy(() =>
  z
    .array(
      z.object({
        type: z.string(),
        id: maybeText,
        format: maybeText,
        index: maybeNumber,
        text: maybeText,
        summary: maybeText,
        data: maybeText,
        signature: maybeText,
      }),
    )
    .catch([]),
);

/** Text and summaries come in pieces, which are joined until one is signed or another begins. */
export function readDetails(details: z.infer<typeof Details>, draft: ReplyDraft): void {
  for (const { type, id, format, index, text, summary, data, signature } of details) {
    const open = draft.latestThought;
    const continues =
      open?.detail?.type === type &&
      (index ?? open.detail.index) === open.detail.index &&
      !data &&
      !open.encrypted &&
      !(open.signature && text);
    const thought = continues ? open : draft.beginThought();
    thought.detail ??= { type, index: index ?? undefined };
    if (format) thought.detail.format ??= format;
    if (id) thought.id ??= id;
    if (data) thought.encrypted = data;
    if (signature) thought.signature ??= signature;
    draft.addThinking(text ?? summary);
  }
}

/** Undefined if there are none that the vendor would take. */
export function detailsOf(thoughts: Reasoning[]): object[] | undefined {
  // Signed text goes back whole, as it was signed, or not at all.
  const isIntact = !thoughts.some(({ signature, redacted }) => signature && redacted);
  const details = thoughts.flatMap(({ detail, id, text, signature, encrypted }) => {
    if (!detail) return [];
    if (detail.type !== TEXT)
      return { ...detail, id, ...(detail.type === SUMMARY ? { summary: text } : { data: encrypted }) };
    const isRefused = signature ? !isIntact : SIGNS_TEXT.test(detail.format ?? '');
    return isRefused ? [] : { ...detail, id, text, signature };
  });
  return details.length > 0 ? details : undefined;
}
