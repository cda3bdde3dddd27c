/** What has been typed of an `@` mention that ends at the caret. An e-mail address is none. */
export function mentionAt(text: string, caret: number): string | undefined {
  return /(?:^|\s)@([^\s@]*)$/.exec(text.slice(Math.max(0, caret - 300), caret))?.[1];
}

/** What has been typed of a `/name` that starts the message and ends at the caret. A path is none. */
export function skillAt(text: string, caret: number): string | undefined {
  return /^\s*\/([^\s/]*)$/.exec(text.slice(0, caret))?.[1];
}

function holdsInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) if ((at = text.indexOf(letter, at) + 1) === 0) return false;
  return true;
}

/** A match in the file's name beats one in its folders. Equals keep their order. */
export function bestMatches<Item extends { label: string }>(
  items: Item[],
  query: string,
  count: number,
): Item[] {
  const wanted = query.toLowerCase();
  const rankOf = (path: string): number => {
    const name = path.slice(path.lastIndexOf('/') + 1);
    const tests = [name.startsWith(wanted), name.includes(wanted), path.includes(wanted)];
    return [...tests, holdsInOrder(path, wanted)].indexOf(true);
  };
  return items
    .map((item) => ({ item, rank: rankOf(item.label.toLowerCase()) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ item }) => item);
}
