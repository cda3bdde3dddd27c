import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { type FileTarget, linkedFile, namedFile, withFiles } from '../../../shared/views/chat-links';
import { post } from './host';
import { CopyButton, Icon } from './parts';

/** Only the entity is parsed, never the text around it. */
const decoded = (text: string): string =>
  text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(entity, 'text/html').body.textContent || ' ',
  );

/** To a web address or a file. Without an `href`, so that nothing but the host can follow it. */
function Link({ to, children }: { to: string | FileTarget; children: ComponentChildren }): VNode {
  const isUrl = typeof to === 'string';
  const open = (): void => post(isUrl ? { type: 'openLink', url: to } : { type: 'openFile', ...to });
  return (
    <span
      class="link"
      role="link"
      tabIndex={0}
      title={isUrl ? to : `Open ${to.path}`}
      onClick={open}
      onKeyDown={({ key }) => key === 'Enter' && open()}
    >
      {children}
    </span>
  );
}

const linked = (to: FileTarget | undefined, children: ComponentChildren): ComponentChildren =>
  to ? <Link to={to}>{children}</Link> : children;

function Table({ header, rows }: Pick<Tokens.Table, 'header' | 'rows'>): VNode {
  const row = (cells: Tokens.TableCell[]): VNode => (
    <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { class: cell.align }, nodes(cell.tokens)))}</tr>
  );
  return (
    <div class="table">
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  );
}

const nodes = (tokens: Token[], inLink = false): ComponentChildren[] =>
  tokens.map((token) => node(token as MarkedToken, inLink));

/** Whatever is not named here, such as HTML or an image, stays the text that was written. */
function node(token: MarkedToken, inLink: boolean): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      return h(`h${token.depth}`, null, nodes(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, nodes(token.tokens, inLink));
    case 'br':
    case 'hr':
      return h(token.type, null);
    case 'text':
      if (token.tokens) return nodes(token.tokens, inLink);
      return inLink
        ? decoded(token.text)
        : withFiles(decoded(token.text)).map(({ text, target }) => linked(target, text));
    case 'escape':
      return token.text;
    case 'codespan':
      return linked(inLink ? undefined : namedFile(token.text, true), <code>{token.text}</code>);
    case 'code':
      return (
        <div class="code">
          <div class="code-head">
            <span class="clip">{token.lang}</span>
            <CopyButton text={token.text} label="Copy code" />
          </div>
          <pre>{token.text}</pre>
        </div>
      );
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{nodes(token.items)}</ol>
      ) : (
        <ul>{nodes(token.items)}</ul>
      );
    case 'list_item':
      return <li>{nodes(token.tokens)}</li>;
    case 'checkbox':
      return (
        <span class="checkbox" role="img" aria-label={token.checked ? 'Done' : 'Not done'}>
          <Icon name={token.checked ? 'pass' : 'circle-large'} />
        </span>
      );
    case 'table':
      return <Table header={token.header} rows={token.rows} />;
    case 'link': {
      const to = /^https?:\/\//i.test(token.href) ? token.href : linkedFile(token.href);
      return to ? <Link to={to}>{nodes(token.tokens, true)}</Link> : token.raw;
    }
    case 'html':
      return token.block ? <p class="verbatim">{token.raw.trim()}</p> : token.raw;
    default:
      return token.raw;
  }
}

function parsed(text: string): ComponentChildren {
  try {
    return nodes(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    return <p class="verbatim">{text}</p>; // Nested too deeply to parse.
  }
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="markdown">{parsed(text)}</div>, [text]);
}
