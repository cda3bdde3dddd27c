import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type ChangedFile, fileWords } from '../proof-words';
import { counted } from '../words';
import { Card } from './parts';

/** Files start open until they hold this many lines together. */
const OPEN_LINES = 300;
const LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };
/** Controls, and the marks that reorder text, could make a line read as other code than it is. */
const UNSEEN = /(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export interface FileDiff {
  file: ChangedFile;
  /** Of a unified diff, from its first hunk on. */
  lines: string[];
  moreLines: number;
  /** Says so if `lines` are not the whole change, and why. */
  missing?: string;
}

export interface RunDiff {
  files: FileDiff[];
  moreFiles: number;
}

const visible = (line: string): string =>
  line.replace(/\r$/, '').replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

function File({ diff, startsOpen }: { diff: FileDiff; startsOpen: boolean }): JSX.Element {
  const { file, lines, moreLines, missing } = diff;
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="diff" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{visible(fileWords(file))}</code>
      </summary>
      {missing && <p class="dim">{missing}</p>}
      {isOpen && lines.length > 0 && (
        <pre>
          {lines.map((line, at) => (
            <span key={at} class={LOOKS[line.charAt(0)]}>
              {`${visible(line)}\n`}
            </span>
          ))}
        </pre>
      )}
      {moreLines > 0 && <p class="dim">And {counted(moreLines, 'more line')}.</p>}
    </details>
  );
}

export function DiffCard({ diff: { files, moreFiles } }: { diff: RunDiff }): JSX.Element {
  let shown = 0;
  return (
    <Card title="Diff" hint={counted(files.length + moreFiles, 'file')}>
      <div class="scroll">
        {files.map((diff) => {
          const startsOpen = shown + diff.lines.length <= OPEN_LINES;
          if (startsOpen) shown += diff.lines.length;
          return <File key={diff.file.path} diff={diff} startsOpen={startsOpen} />;
        })}
        {moreFiles > 0 && <p class="dim">And {counted(moreFiles, 'more file')}.</p>}
      </div>
    </Card>
  );
}
