import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ChatItem, GuardItem } from '../../../shared/views/chat-items';
import { guardTitle } from '../../../shared/views/chat-words';
import { counted } from '../../../shared/views/words';
import { CHIP_ICONS } from './chips';
import { Ending } from './ending';
import { post } from './host';
import { Markdown } from './markdown';
import { Coded, CopyButton, Fold, Icon, IconButton } from './parts';
import { ToolCard } from './tool';

const NOTICE_ICONS = { retry: 'sync', compaction: 'fold', warning: 'warning', mode: 'shield' };

function Guard(item: GuardItem): VNode {
  const { findings } = item;
  const head = (
    <>
      <Icon name="pulse" tone="warn" />
      <span class="sentence verbatim">
        <span class="label">{guardTitle(item)}</span>
        <Coded text={findings[0]?.sentence ?? ''} />
      </span>
    </>
  );
  return (
    <Fold look="guard" head={head}>
      {findings.map(({ message }) => (
        <p class="verbatim">
          <Coded text={message} />
        </p>
      ))}
    </Fold>
  );
}

function body(item: ChatItem, nested: ChatItem[], waiting: boolean): VNode {
  switch (item.kind) {
    case 'user':
      return (
        <div class="user">
          {item.caption ? <div class="receipt">{item.caption}</div> : <span class="unseen">You: </span>}
          <div class="verbatim">{item.text}</div>
          {item.attached.map(({ kind, label, text }) => (
            <Fold look="quiet" head={[<Icon name={CHIP_ICONS[kind]} />, <span class="clip">{label}</span>]}>
              <pre class="output">{text}</pre>
            </Fold>
          ))}
          {item.images > 0 && (
            <div class="line muted">
              <Icon name={CHIP_ICONS.image} /> {counted(item.images, 'image')}
            </div>
          )}
        </div>
      );
    case 'reply': {
      const title = item.streaming && !item.text ? 'Thinking…' : 'Reasoning';
      return (
        <div class="reply" aria-busy={item.streaming}>
          {item.reasoning && (
            <Fold look="quiet" head={[<Icon name="lightbulb" />, <span>{title}</span>]}>
              <Markdown text={item.reasoning} />
            </Fold>
          )}
          {item.text && <Markdown text={item.text} />}
          {item.isCutOff && (
            <div class="line muted">
              <Icon name="debug-disconnect" /> Cut off here
            </div>
          )}
        </div>
      );
    }
    case 'tool':
      return (
        <ToolCard item={item} waiting={waiting}>
          <Rows items={nested} parent={item.index} waiting={waiting} />
        </ToolCard>
      );
    case 'guard':
      return <Guard {...item} />;
    case 'notice': {
      const icon = <Icon name={NOTICE_ICONS[item.topic]} tone={item.topic === 'warning' ? 'warn' : ''} />;
      const head = [
        icon,
        <span class="verbatim">
          <Coded text={item.text} />
        </span>,
      ];
      return item.detail ? (
        <Fold look="quiet" head={head}>
          <Markdown text={item.detail} />
        </Fold>
      ) : (
        <div class="line muted">{head}</div>
      );
    }
    case 'ending':
      return <Ending {...item} />;
  }
}

function Row({ item, nested, waiting }: { item: ChatItem; nested: ChatItem[]; waiting: boolean }): VNode {
  const { rewindTo: entryId } = item;
  const words = item.kind === 'user' || item.kind === 'reply' ? item.text : '';
  return useMemo(
    () => (
      <div class={`row row-${item.kind}`}>
        {body(item, nested, waiting)}
        {(words || entryId !== undefined) && (
          <div class="row-actions">
            {words && <CopyButton text={words} label="Copy text" />}
            {entryId !== undefined && (
              <IconButton
                icon="discard"
                label="Go back to here"
                onClick={() => post({ type: 'rewind', entryId })}
              />
            )}
          </div>
        )}
      </div>
    ),
    [item, nested, waiting],
  );
}

const NONE: ChatItem[] = [];

interface RowsProps {
  items: ChatItem[];
  /** The call whose subagent's rows these are. */
  parent?: number;
  waiting: boolean;
}

export function Rows({ items, parent, waiting }: RowsProps): VNode {
  const shown = items.filter(
    (item) => item.parent === parent && (item.kind !== 'reply' || item.text || item.reasoning),
  );
  return (
    <>
      {shown.map((item) => (
        <Row
          key={item.index}
          item={item}
          nested={item.kind === 'tool' && item.tool === 'agent' ? items : NONE}
          waiting={waiting && item.kind === 'tool' && item.status === 'running' && !item.output}
        />
      ))}
    </>
  );
}
