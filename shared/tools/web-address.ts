const MAX_URL_CHARACTERS = 8000;

/** Why this may not be fetched under any rule, if so. It ends a sentence about the address. */
export function addressProblem(text: string): string | undefined {
  if (text.length > MAX_URL_CHARACTERS) return `is over ${MAX_URL_CHARACTERS} characters long`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return 'must be a whole http:// or https:// address';
  return url.username || url.password ? 'must not hold a user name or password' : undefined;
}
