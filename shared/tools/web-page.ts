// Follows an address to its page, with each redirect judged, and gives the part that was asked for.
import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { codeOf, messageOf } from '../protocol/errors';
import type { Outcome } from '../protocol/outcome';
import { Listing } from './listing';
import { sliceWhole } from './text-file';
import { failed, ok, type ToolContext } from './tool';
import { addressProblem } from './web-address';
import { bodyOf, request } from './web-download';
import { isText, mediaType, textOf } from './web-text';

const TIMEOUT_SECONDS = 30;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_MATCHES = 50;
const EXCERPT_CHARACTERS = 300;
const ERROR_CHARACTERS = 2000;
/** Room for the line that says how to get the rest. */
const FOOTER_CHARACTERS = 200;

interface PageRequest {
  url: string;
  offset?: number;
  find?: string;
}

interface Page {
  status: number;
  text: string;
}

export async function readPage(asked: PageRequest, context: ToolContext): Promise<Outcome> {
  const { redact, judgeRedirect } = context;
  const first = new URL(asked.url);
  if ([asked.url, unescape(first.href)].some((text) => redact(text) !== text))
    return failed('Not fetched: the address holds a secret.');
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, TIMEOUT_SECONDS * 1000);
  context.signal.throwIfAborted();
  context.signal.addEventListener('abort', end);
  let url = first;
  try {
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const answer = await request(url, { ...context, signal: ending.signal }, (response) =>
        read(response, url),
      );
      if (!(answer instanceof URL)) {
        const header = hops > 0 ? `[Redirected to ${url.href}]\n` : '';
        const text = redact(answer.text);
        if (answer.status >= 300)
          return failed(`${header}HTTP ${answer.status}\n${sliceWhole(text, 0, ERROR_CHARACTERS)}`.trim());
        return partOf(text, asked, header, context.outputLimit - header.length);
      }
      const refusal = await judgeRedirect(answer, url);
      if (refusal) return refusal;
      url = answer;
    }
    return failed(`Could not fetch ${first.href}: it redirects more than ${MAX_REDIRECTS} times.`);
  } catch (error) {
    context.signal.throwIfAborted();
    const cause = ending.signal.aborted
      ? `it took over ${TIMEOUT_SECONDS} s`
      : messageOf(error) || codeOf(error);
    return failed(`Could not fetch ${url.href}: ${cause}.`);
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', end);
  }
}

/** The page, or where it has moved to. */
async function read(response: IncomingMessage, url: URL): Promise<Page | URL> {
  const { statusCode: status = 0, headers } = response;
  if (REDIRECTS.includes(status) && headers.location) {
    // Node reads headers as Latin-1.
    const location = Buffer.from(headers.location, 'latin1').toString();
    const target = URL.canParse(location, url.href) ? new URL(location, url).href : location;
    const problem = addressProblem(target);
    if (problem) throw new Error(`the target of its redirect ${problem}`);
    return new URL(target);
  }
  const contentType = headers['content-type'] ?? '';
  const type = mediaType(contentType);
  if (isText(type)) return { status, text: textOf(await bodyOf(response), contentType, url) };
  if (status >= 300) return { status, text: '' };
  throw new Error(`it is ${type}, and only HTML, text and JSON can be read`);
}

function partOf(text: string, { offset = 0, find }: PageRequest, header: string, limit: number): Outcome {
  if (text.trim() === '') return ok(`${header}The page has no text. Scripts are not run.`);
  if (offset >= text.length) return failed(`offset is past the end: the page has ${text.length} characters.`);
  if (find) return ok(header + matchesIn(text, find, offset, limit));
  const end = offset + Math.max(limit - FOOTER_CHARACTERS, FOOTER_CHARACTERS);
  const part = sliceWhole(text, offset, end);
  if (end >= text.length) return ok(header + part);
  const next = offset + part.length;
  return ok(
    `${header}${part}\n[The page has ${text.length} characters. Go on with offset ${next}, or give find a text to look for.]`,
  );
}

function matchesIn(text: string, find: string, offset: number, limit: number): string {
  const pattern = new RegExp(find.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  const listing = new Listing(limit, MAX_MATCHES);
  pattern.lastIndex = offset;
  for (let match; (match = pattern.exec(text));) {
    const start = Math.max(match.index - EXCERPT_CHARACTERS / 3, 0);
    const end = start + EXCERPT_CHARACTERS;
    if (!listing.add(`offset ${start}: ${sliceWhole(text, start, end).replace(/\s+/g, ' ')}`))
      return listing.text(`More matches follow from offset ${match.index}.`);
    pattern.lastIndex = Math.max(pattern.lastIndex, end - find.length + 1);
  }
  return listing.lines.length > 0 ? listing.text(false) : 'No matches. find takes plain text, not a pattern.';
}
