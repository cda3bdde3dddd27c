// Where we mean to differ from a vendor's client. docs/reference/wires.md has the same table.
import type { Intended } from './case';

export const INTENDED = {
  anthropicSdk: [
    {
      difference: [
        /^header: only we and claude send anthropic-version: 2023-06-01$/,
        /^header: only we and claude send x-api-key: /,
        /^header: only @anthropic-ai\/sdk sends (anthropic-version|authorization): /,
      ],
      reason:
        "We use Claude Code's API version and key header, which gateways know too. The SDK has newer ones.",
    },
  ],
  claudeCode: [
    {
      difference: /^url: we ask \/v1\/messages, claude asks \/v1\/messages\?beta=true$/,
      reason: "We ask at the SDK's URL. Claude Code adds ?beta=true.",
    },
    {
      difference:
        /^turn: (claude has, and we lack|we have, and claude lacks), (thought 2|signature 2|callId 1|arguments 1) /,
      reason: 'A thought between two calls stays there, as in the SDK. Claude Code moves it before both.',
    },
  ],
  gemini: [
    {
      difference: /^url: we ask \/v1beta(\S+), @google\/genai asks \/v1\1$/,
      reason: 'We ask v1beta, as Gemini CLI does. The SDK asks v1.',
    },
    {
      difference: /^turn: @google\/genai has, and we lack, (thought \d |a new message)/,
      reason:
        'A reply goes back as one message without its thought summaries, as from Gemini CLI. The SDK returns each chunk.',
    },
  ],
  openrouter: [
    {
      difference: /^turn: @openrouter\S+ has, and we lack, thought 1 at messages\[assistant\]\.reasoning$/,
      reason: 'Thinking goes back once, in reasoning_details. Their client repeats it as plain text.',
    },
  ],
  openrouterClaude: [
    {
      difference: [
        /^turn: @openrouter\S+ has, and we lack, each thought, joined at \S+\.text$/,
        /^turn: we have, and @openrouter\S+ lacks, thought 1 at \S+\.text$/,
        /^turn: we have, and @openrouter\S+ lacks, thought 2 at \S+\.text$/,
        /^turn: we have, and @openrouter\S+ lacks, signature 2 at \S+\.signature$/,
      ],
      reason: 'Two signed thoughts stay two. Their client joins the texts under the first signature.',
    },
  ],
} satisfies Record<string, Intended[]>;
