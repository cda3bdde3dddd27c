import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ChatItem, EndingItem, GuardItem } from '../../../shared/views/chat-items';
import { endingTitle } from '../../../shared/views/chat-words';
import { counted, duration, spoken } from '../../../shared/views/words';
import { CHIP_ICONS } from './chips';
import { post } from './host';
import { Markdown } from './markdown';
import { CopyButton, FileLink, Fold, Icon, IconButton } from './parts';
import { ToolCard } from './tool';

const NOTICE_ICONS = { retry: 'sync', compaction: 'fold', warning: 'warning', mode: 'shield' };

const GUARD_ACTIONS: Record<GuardItem['findings'][number]['action'], string> = {
  remind: 'Guard reminder',
  refuse: 'Guard refused',
  wrap_up: 'Guard wrap-up',
  rescue: 'Guard gave a fresh start',
  pause: 'Guard paused',
  stop: 'Guard stopped',
};

function Guard({ findings }: GuardItem): VNode {
  const rules = [...new Set(findings.map(({ rule }) => spoken(rule)))];
  const head = (
    <>
      <Icon name="pulse" tone="warn" />
      <span class="label">{GUARD_ACTIONS[findings[0]?.action ?? 'remind']}</span>
      <span class="clip muted">{rules.join(', ')}</span>
    </>
  );
  return (
    <Fold look="guard" head={head}>
      {findings.map(({ message }) => (
        <p class="verbatim">{message}</p>
      ))}
    </Fold>
  );
}

function Ending(item: EndingItem): VNode {
  const { ending, reason, result } = item;
  const finished = ending === 'success';
  const clean = finished && (result?.refused === 0 || result?.checks.some(({ passed }) => passed));
  const stopped = ending === 'error_interrupted';
  const files = result?.files_changed ?? [];
  const [icon, tone] = clean
    ? ['pass', 'good']
    : finished
      ? ['info', 'warn']
      : stopped
        ? ['stop-circle', 'muted']
        : ['error', 'bad'];
  return (
    <div class={`ending ${finished || stopped ? '' : 'failed'}`}>
      <div class="line">
        <Icon name={icon} tone={tone} />
        <span class="label">{endingTitle(item)}</span>
        {result && result.num_turns > 0 && (
          <span class="clip muted">
            {counted(result.num_turns, 'turn')} · {duration(result.duration_ms)}
          </span>
        )}
      </div>
      {(!clean || Boolean(result?.checks.length)) && <p class="verbatim">{reason}</p>}
      {ending === 'error_provider' && (
        <p class="buttons">
          <button class="link" onClick={() => post({ type: 'setKey' })}>
            Set the API key
          </button>
          <button class="link" onClick={() => post({ type: 'chooseModel' })}>
            Change the model
          </button>
        </p>
      )}
      {files.length > 0 && (
        <Fold head={<span class="muted">{counted(files.length, 'file')} changed</span>}>
          {files.map((path) => (
            <div>
              <FileLink path={path} />
            </div>
          ))}
        </Fold>
      )}
    </div>
  );
}

function body(item: ChatItem, nested: ChatItem[], waiting: boolean): VNode {
  switch (item.kind) {
    case 'user':
      return (
        <div class="user">
          <span class="unseen">You: </span>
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
      const head = [icon, <span class="verbatim">{item.text}</span>];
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
