import fc from 'fast-check';
import { UsageError } from '../../shared/protocol/errors';

export const SEEDED = { seed: 1, numRuns: 150 };

const SCRAPS = ['{', '}', '[', ']', '"', ',', ':', '\\', '/*', '//', '\n', '\0', 'null', '1e999', '\ufeff'];

/** What `valid` gives, with a few stretches cut out or written over. */
export function damaged(valid: fc.Arbitrary<string>) {
  const scrap = fc.oneof(
    fc.constantFrom('', ...SCRAPS).map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(8), scrap), { minLength: 1, maxLength: 3 });
  return fc.tuple(valid, edits).map(([text, list]) =>
    list.reduce((bytes, [place, length, insert]) => {
      const at = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), insert, bytes.subarray(at + length)]);
    }, Buffer.from(text)),
  );
}

export const noise = fc.oneof(
  fc.uint8Array({ maxLength: 200 }),
  fc.string({ unit: fc.constantFrom(...SCRAPS), maxLength: 60 }),
  fc.json(),
);

/** Any error but a `UsageError` fails the test. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
}
