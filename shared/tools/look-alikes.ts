// Characters that cannot be seen, or that pass for others.

const NAMES: [RegExp, string][] = [
  [/[\u00a0\u2007\u202f]/, 'no-break space'],
  [/\u00ad/, 'soft hyphen'],
  [/[\u200b-\u200d\u2060\ufeff]/, 'zero-width character'],
  [/\p{Bidi_Control}/u, 'direction mark'],
  [/\p{Default_Ignorable_Code_Point}/u, 'invisible character'],
  [/(?![\t\n])\p{Cc}/u, 'control character'],
  [/(?! )\p{Z}/u, 'special space'],
  [/[‘-‟′″ʼ]/, 'smart quote'],
  [/[‐-―−]/, 'dash'],
  [/…/, 'ellipsis'],
  [/[\uff01-\uff5e]/, 'full-width form'],
  [/[\ufb00-\ufb06]/, 'ligature'],
];
/** Only beside Latin letters do these mislead. */
const FOREIGN_LETTER = /(?<=[a-z])[\u0370-\u04ff]|[\u0370-\u04ff](?=[a-z])/gi;
const MAX_NAMED = 5;

/** The text without its spaces and what is invisible, and with plain forms for look-alikes. Lines stay. */
export const fold = (text: string): string =>
  text
    .replace(/[‘-‛′ʼ]/g, "'")
    .replace(/[“-‟″]/g, '"')
    .replace(/[‐-―−]/g, '-')
    .normalize('NFKC')
    .replace(/[^\S\n]+/g, '')
    .replace(/(?![\n -~])[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu, '');

function oddOnes(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (character: string, name: string): void => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const label = `U+${code} (${name})`;
    counts.set(label, (counts.get(label) ?? 0) + 1);
  };
  for (const [character] of text.matchAll(/[^\t\n -~]/gu)) {
    const name = NAMES.find(([pattern]) => pattern.test(character))?.[1];
    if (name) count(character, name);
  }
  for (const [letter] of text.matchAll(FOREIGN_LETTER))
    count(letter, letter < '\u0400' ? 'Greek letter' : 'Cyrillic letter');
  return counts;
}

/** Sentences on what differs between the file's lines and `wanted`, and would not show in print. */
export function hiddenDifferences(lines: string, wanted: string): string[] {
  const sides = [
    ['The file', lines, wanted],
    ['old_string', wanted, lines],
  ] as const;
  return sides.flatMap(([side, text, other]) => {
    const others = oddOnes(other);
    const odd = [...oddOnes(text)].flatMap(([label, count]) =>
      count > (others.get(label) ?? 0) ? label : [],
    );
    const only = (pattern: RegExp): boolean => pattern.test(text) && !pattern.test(other);
    const has = [
      ...odd.slice(0, MAX_NAMED),
      ...(only(/\t/) && /^ | {2}|\S \S/m.test(other) ? ['tabs in place of spaces'] : []),
      ...(only(/[ \t]\n/) && other.includes('\n') ? ['spaces at the end of a line'] : []),
      ...(text !== text.normalize() && other === other.normalize()
        ? ['decomposed letters (Unicode NFD, such as e + U+0301), not composed ones (NFC)']
        : []),
    ];
    return has.length > 0 ? `${side} has ${has.join(', ')}.` : [];
  });
}
