/** Options are listed with spaces between: `-o --output`. */
export function isAmong(name: string, list = ''): boolean {
  // Long options may be abbreviated.
  return list.split(' ').some((known) => known === name || (/^--./.test(name) && known.startsWith(name)));
}

interface Option {
  name: string;
  value?: string | undefined;
  /** Its value is the next word. */
  wantsValue?: boolean;
}

/** The options in one word, such as `-nrk2` or `--key=2`. `valued` lists those that take a value. */
export function optionsIn(word: string, valued: string): Option[] {
  if (!/^-./s.test(word)) return [];
  if (word.startsWith('--')) {
    const [name = '', ...value] = word.split('=');
    if (value.length > 0) return [{ name, value: value.join('=') }];
    // Not by abbreviation: `--color` is whole although `--colors` takes a value.
    return [{ name, wantsValue: valued.split(' ').includes(name) }];
  }
  const options: Option[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word.charAt(index)}`;
    if (isAmong(name, valued)) {
      const value = word.slice(index + 1);
      return [...options, value === '' ? { name, wantsValue: true } : { name, value }];
    }
    options.push({ name });
  }
  return options;
}

/** Reads words as getopt does. With `inOrder`, the first operand ends the options. */
export function parseOptions(
  words: string[],
  valued: string,
  inOrder = false,
): { options: Option[]; operands: string[] } {
  const options: Option[] = [];
  const operands: string[] = [];
  let ended = false;
  for (const word of words) {
    const last = options.at(-1);
    const found = optionsIn(word, valued);
    if (last?.wantsValue && last.value === undefined) last.value = word;
    else if (!ended && word === '--') ended = true;
    else if (!ended && found.length > 0) options.push(...found);
    else {
      operands.push(word);
      ended ||= inOrder;
    }
  }
  return { options, operands };
}
