import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { post } from './host';

const COPIED_MS = 1500;

export function Icon({ name, tone = '' }: { name: string; tone?: string }): VNode {
  const spin = name === 'loading' ? 'codicon-modifier-spin' : '';
  return <span class={`codicon codicon-${name} ${spin} ${tone}`} aria-hidden="true" />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
  look?: string;
  disabled?: boolean;
}

export function IconButton({ icon, label, look = '', ...rest }: IconButtonProps): VNode {
  return (
    <button class={`icon-button ${look}`} aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): VNode {
  const [copied, setCopied] = useState(false);
  function copy(): void {
    post({ type: 'copy', text });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <IconButton icon={copied ? 'check' : 'copy'} label={copied ? 'Copied' : label} onClick={copy} />;
}

export function FileLink({ path }: { path: string }): VNode {
  return (
    <button class="link path" title={`Open ${path}`} onClick={() => post({ type: 'openFile', path })}>
      {path}
    </button>
  );
}

/** One of Headway's own sentences. What stands in backticks is code, and nothing else is markup. */
export function Coded({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}

interface FoldProps {
  head: ComponentChildren;
  children: ComponentChildren;
  look?: string;
}

/** A line that expands. Its content is drawn only while it is open. */
export function Fold({ head, children, look = '' }: FoldProps): VNode {
  const [open, choose] = useState(false);
  return (
    <div class={`fold ${look}`}>
      <button class="line" aria-expanded={open} onClick={() => choose(!open)}>
        {head}
        <Icon name={open ? 'chevron-down' : 'chevron-right'} tone="muted" />
      </button>
      {open && <div class="fold-body">{children}</div>}
    </div>
  );
}

/** Enter, unless it breaks the line or confirms an input method's word. */
export function isSubmit(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari ends the composition before its Enter.
  return event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
}
