import type { Capabilities } from './provider';

/**
 * The input that every member of a hosted family takes; the first match wins. Open models are left out:
 * their window is whatever their server was started with.
 */
const FAMILIES: [name: RegExp, contextWindow: number, images: boolean][] = [
  [/^claude-/, 200_000, true],
  [/^gpt-5[\d.]*-chat/, 128_000, true],
  [/^gpt-5/, 272_000, true],
  [/^gpt-4\.1/, 1_047_576, true],
  [/^gpt-4(o|-turbo)/, 128_000, true],
  [/^o1-(mini|preview)/, 128_000, false],
  [/^o3-mini/, 200_000, false],
  [/^o[134]($|-)/, 200_000, true],
  [/^gemini-[23][\d.]*-(pro|flash)(?!.*(image|tts|audio))/, 1_048_576, true],
];

export function familyOf(model: string): Capabilities | undefined {
  // Gateways put the vendor first.
  const name = model.toLowerCase().replace(/^.*(\/|anthropic\.)/, '');
  const family = FAMILIES.find(([pattern]) => pattern.test(name));
  return family && { contextWindow: family[1], images: family[2] };
}
