import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Refusal } from '../../../shared/protocol/outcome';
import type { ToolItem } from '../../../shared/views/chat-items';
import { duration } from '../../../shared/views/words';
import { Markdown } from './markdown';
import { Coded, FileLink, Icon } from './parts';

const TOOLS = new Map<string, [icon: string, label: string]>([
  ['bash', ['terminal', 'Run']],
  ['job', ['terminal', 'Job']],
  ['check', ['beaker', 'Check']],
  ['baseline', ['beaker', 'Baseline']],
  ['experiment', ['beaker', 'Experiment']],
  ['read_file', ['file', 'Read']],
  ['write_file', ['new-file', 'Write']],
  ['edit_file', ['edit', 'Edit']],
  ['grep', ['search', 'Search']],
  ['glob', ['search', 'Find']],
  ['web_fetch', ['globe', 'Fetch']],
  ['agent', ['hubot', 'Subagent']],
  ['ask_user', ['question', 'Ask']],
  ['todo_write', ['checklist', 'To-dos']],
  ['complete_step', ['pass', 'Complete']],
  ['enter_plan_mode', ['map', 'Start planning']],
  ['exit_plan_mode', ['map', 'Plan']],
]);

/** A failure of these is a measurement, and no fault. */
const MEASUREMENTS = new Map([
  [
    'baseline',
    {
      ok: 'passed before',
      error: 'failed before',
      about: 'This check ran before the work, so that the result can be compared with it.',
    },
  ],
  [
    'experiment',
    {
      ok: 'checks pass',
      error: 'checks fail',
      about: 'The checks ran with the change to these files taken back for a moment.',
    },
  ],
]);

const REFUSALS: Record<Refusal['source'], string> = {
  permission: 'not permitted',
  plan_mode: 'refused in plan mode',
  hook: 'refused by a hook',
  guard: 'refused by the guard',
  person: 'rejected by you',
};

const LINE_LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted', '\\': 'muted' };

/** Colours and cursor moves that a command wrote for a terminal. */
// eslint-disable-next-line no-control-regex
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** Without the two lines that name the file. */
const linesOf = (diff: string): string[] => diff.trimEnd().split('\n').slice(2);

function Status({ item, waiting }: { item: ToolItem; waiting: boolean }): VNode {
  const { status, exitCode, refusal, diff, tool } = item;
  if (status === 'running')
    return <span class={waiting ? 'warn' : 'unseen'}>{waiting ? 'waiting' : 'running'}</span>;
  if (status === 'blocked') return <span class="warn">{refusal ? REFUSALS[refusal.source] : 'refused'}</span>;
  if (status === 'cancelled') return <span class="muted">cancelled</span>;
  const measured = MEASUREMENTS.get(tool)?.[status];
  if (measured) return <span class="muted">{measured}</span>;
  if (exitCode) return <span class="bad">exit {exitCode}</span>;
  if (status === 'error') return <span class="bad">failed</span>;
  if (tool === 'check') return <span class="good">passed</span>;
  if (!diff?.includes('\n@@')) return <span class="unseen">done</span>;
  const count = (sign: string): number => linesOf(diff).filter((line) => line.startsWith(sign)).length;
  return (
    <span>
      <span class="good">+{count('+')}</span> <span class="bad">−{count('-')}</span>
    </span>
  );
}

function Output({ text, live }: { text: string; live: boolean }): VNode {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (live) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, live]);
  return (
    <pre ref={box} class="output">
      {text.replace(ESCAPES, '').trimEnd()}
    </pre>
  );
}

function Details({ item }: { item: ToolItem }): VNode {
  const { tool, status, output, diff, exitCode, refusal, durationMs, changed, subject } = item;
  const facts = [
    MEASUREMENTS.get(tool)?.about,
    exitCode !== undefined && `Exit code ${exitCode}`,
    refusal && refusal.source !== 'guard' && `Rule: ${refusal.rule}`,
    durationMs !== undefined && duration(durationMs),
  ].filter(Boolean);
  return (
    <>
      {diff ? (
        <pre class="output diff">
          {linesOf(diff).map((line) => (
            <div class={LINE_LOOKS[line.charAt(0)]}>{line}</div>
          ))}
        </pre>
      ) : tool === 'agent' ? (
        status === 'ok' || <Markdown text={output} />
      ) : (
        output && <Output text={output} live={status === 'running'} />
      )}
      {facts.length > 0 && (
        <div class="facts">
          <span>{facts.join(' · ')}</span>
          {changed.map((path) => path !== subject && <FileLink path={path} />)}
        </div>
      )}
    </>
  );
}

interface ToolCardProps {
  item: ToolItem;
  /** Whether it may be held up by a prompt. */
  waiting: boolean;
  /** A subagent's rows. */
  children: ComponentChildren;
}

export function ToolCard({ item, waiting, children }: ToolCardProps): VNode {
  const { tool, subject, status, output } = item;
  const [chosen, choose] = useState<boolean>();
  const running = status === 'running';
  const open = chosen ?? (running && (output !== '' || tool === 'agent'));
  const [icon, label] = TOOLS.get(tool) ?? ['tools', tool];
  const hasPath = ['read_file', 'write_file', 'edit_file'].includes(tool) && subject !== '';
  const isCode = ['bash', 'check', 'baseline', 'grep', 'glob'].includes(tool);
  const words = isCode ? subject : <Coded text={subject} />;
  return (
    <div class={`tool ${open ? 'open' : ''}`}>
      <div class="line">
        <button
          class="cover"
          aria-expanded={open}
          aria-label={`${label} ${subject}`}
          onClick={() => choose(!open)}
        />
        <Icon name={running && !waiting ? 'loading' : icon} tone="muted" />
        <span class="label">{label}</span>
        <span class={`clip ${isCode ? 'mono' : ''}`}>{hasPath ? <FileLink path={subject} /> : words}</span>
        <span class="status">
          <Status item={item} waiting={waiting} />
        </span>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} tone="muted" />
      </div>
      {open && (
        <div class="tool-body">
          {!hasPath && subject && <div class={`subject verbatim ${isCode ? 'mono' : ''}`}>{words}</div>}
          {tool === 'agent' && <div class="nested">{children}</div>}
          <Details item={item} />
        </div>
      )}
    </div>
  );
}
