// A rejection is a server's refusal of what a request holds, as against an outage or a wrong key.
import { ProviderError } from './provider';

export const ABOUT_IMAGES = /image|vision|multi-?modal|media[_ ]type|inline_?data/i;
export const ABOUT_REASONING =
  /signature|encrypted|thinking`? blocks?|reasoning[_ ](details|items?)|\brs_\w+/i;
/** A place in the conversation, or a call or result in it. */
export const ABOUT_TURNS =
  /\b(messages|input|contents)[.[]\d|tool_(use|result|call)|function[_ ]?(call|response)|roles must alternate/i;

export const saidIn = ({ words = '', labels = '' }: ProviderError): string => `${words} ${labels}`;

export function isRejection(error: unknown): error is ProviderError {
  if (!(error instanceof ProviderError) || error.kind === 'overflow') return false;
  // Local servers answer 500 for an image that they cannot take.
  if (error.status === 500) return ABOUT_IMAGES.test(saidIn(error));
  // OpenRouter answers 404 when none of a model's servers takes what was sent.
  return error.kind === 'fatal' && [400, 404, 422].includes(error.status ?? 0);
}

export function blamesHistory(error: ProviderError): boolean {
  return [ABOUT_IMAGES, ABOUT_REASONING, ABOUT_TURNS].some((about) => about.test(saidIn(error)));
}
