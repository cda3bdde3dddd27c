// The bytes of a response as text for the model.
import { runInNewContext } from 'node:vm';
import Turndown from 'turndown';
import { codeOf } from '../protocol/errors';

const CONVERSION_SECONDS = 10;
/** How far into a document its own word on its charset or kind is looked for. */
const HEAD_BYTES = 2048;
const TEXT_TYPE =
  /^text\/|[/+](json|xml|yaml)$|^application\/(x-)?(javascript|ndjson|jsonl|yaml|toml|sh|sql)$/;
const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
const UNSEEN = ['SCRIPT', 'STYLE', 'TEMPLATE', 'SVG', 'IFRAME'];

export const mediaType = (contentType: string): string =>
  contentType.replace(/;.*/s, '').trim().toLowerCase();

/** A response without a type is judged by its bytes. */
export const isText = (type: string): boolean => type === '' || TEXT_TYPE.test(type);

export function textOf(body: Buffer, contentType: string, url: URL): string {
  const type = mediaType(contentType);
  const head = body.toString('latin1', 0, HEAD_BYTES);
  const isHtml = type
    ? /^(text\/html|application\/xhtml\+xml)$/.test(type)
    : /^\s*<(!doctype )?html/i.test(head);
  const start = body.toString('hex', 0, 3);
  const text = decode(body, [
    Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1],
    /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1],
    isHtml ? /<meta[^>]+charset\s*=\s*["']?([\w-]+)/i.exec(head)?.[1] : undefined,
    /^<\?xml[^>]+encoding=["']([\w-]+)/.exec(head)?.[1],
  ]);
  if (isHtml) return markdownOf(text, url);
  if (text.includes('\0')) throw new Error('it is binary data, not text');
  return text;
}

function decode(body: Buffer, charsets: (string | undefined)[]): string {
  for (const charset of charsets.filter(Boolean)) {
    try {
      // As a stream, since some versions of Node otherwise read windows-1252 as Latin-1.
      const decoder = new TextDecoder(charset);
      return decoder.decode(body, { stream: true }) + decoder.decode();
    } catch {
      // As in a browser, an unknown name counts as none.
    }
  }
  return body.toString();
}

function converter(page: URL): Turndown {
  const target = (node: HTMLElement, attribute: string): string | undefined => {
    const value = node.getAttribute(attribute);
    if (!value || value.startsWith('#') || !URL.canParse(value, page.href)) return undefined;
    const { protocol, href } = new URL(value, page);
    return /^(https?|mailto):$/.test(protocol) ? href : undefined;
  };
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // Nobody renders this, and a name with backslashes in it could be neither found nor copied.
  turndown.escape = (text) => text;
  return turndown
    .addRule('link', {
      filter: 'a',
      replacement(content, node) {
        const href = target(node, 'href');
        return href && content.trim() ? `[${content.trim()}](${href})` : content;
      },
    })
    .addRule('image', {
      filter: 'img',
      replacement: (_, node) =>
        node.getAttribute('alt') ? `![${node.getAttribute('alt')}](${target(node, 'src') ?? ''})` : '',
    })
    .addRule('bare code', {
      filter: (node) => node.nodeName === 'PRE' && node.firstChild?.nodeName !== 'CODE',
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent.trimEnd()}\n\`\`\`\n\n`,
    })
    .addRule('cell', {
      filter: ['th', 'td'],
      replacement: (content) => ` ${content.trim().replace(/\n+/g, ' ').replaceAll('|', '\\|')} |`,
    })
    .addRule('row', {
      filter: 'tr',
      replacement(content, node) {
        const isFirst = node.closest('table')?.querySelector('tr') === node;
        return `\n|${content.replaceAll('\n', '')}\n${isFirst ? `|${' --- |'.repeat(node.children.length)}\n` : ''}`;
      },
    })
    .addRule('rows', { filter: ['thead', 'tbody', 'tfoot'], replacement: (content) => content })
    .addRule('unseen', {
      filter: (node) => UNSEEN.includes(node.nodeName.toUpperCase()),
      replacement: () => '',
    });
}

function markdownOf(html: string, url: URL): string {
  const convert = (): string => converter(url).turndown(html);
  try {
    // Only a script's timeout can stop work that never yields.
    return String(runInNewContext('convert()', { convert }, { timeout: CONVERSION_SECONDS * 1000 }));
  } catch (error) {
    if (error instanceof RangeError) throw new Error('its HTML is nested too deeply', { cause: error });
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`its HTML took over ${CONVERSION_SECONDS} s to convert`, { cause: error });
  }
}
