import type { Image } from '../protocol/messages';
import { readRegular } from './files';

/** The most that every provider takes, once encoded. */
const MAX_IMAGE_BYTES = 3_750_000;

const SIGNATURES: [type: string, start: RegExp][] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

/** Known by its content, since a wrong type makes a provider refuse the whole request. */
export function asImage(bytes: Buffer, name: string): Image | undefined {
  const start = bytes.toString('latin1', 0, 12);
  const [type] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
  if (type === undefined) return undefined;
  if (bytes.length > MAX_IMAGE_BYTES)
    throw new Error(`${name} has ${bytes.length} bytes; an image may have ${MAX_IMAGE_BYTES}.`);
  return { media_type: type, base64: bytes.toString('base64') };
}

export function readImage(path: string): Image {
  const bytes = readRegular(path, path);
  if (!bytes) throw new Error(`${path}: no such file.`);
  const image = asImage(bytes, path);
  if (!image) throw new Error(`${path} is not a PNG, JPEG, GIF or WebP image.`);
  return image;
}
