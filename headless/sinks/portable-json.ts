/** JSON for readers in other languages, which refuse the half of a character that clipped text can end in. */
export function portableJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, part: unknown) => (typeof part === 'string' ? part.replace(/\p{Surrogate}/gu, '\uFFFD') : part),
    indent,
  );
}
