// For both the page and its host.
import type { Chip, Draft } from './messages';

export const BLANK: Draft = { text: '', chips: [] };

export const isBlank = ({ text, chips }: Draft): boolean => text.trim() === '' && chips.length === 0;

const contentOf = (chip: Chip): string =>
  'uri' in chip ? chip.uri : 'text' in chip ? chip.text : 'base64' in chip ? chip.base64 : '';

const isSame = (one: Chip, other: Chip): boolean =>
  one.kind === other.kind && one.label === other.label && contentOf(one) === contentOf(other);

/** All their text in order, and each chip once. */
export function joined(...drafts: Draft[]): Draft {
  const chips = drafts.flatMap((draft) => draft.chips);
  return {
    text: drafts.flatMap(({ text }) => text || []).join('\n'),
    chips: chips.filter((chip, at) => chips.findIndex((other) => isSame(chip, other)) === at),
  };
}
