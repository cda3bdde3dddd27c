import type { ComponentChildren, JSX } from 'preact';
import { endingOf, goneBackText, type Tone } from '../endings';
import type { RunSummary } from '../summary';

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

/** A file may hold a time that no date can. */
const possible = (at: number): number => Math.min(Math.abs(at), 8.64e15);
export const dayText = (at: number): string => DAY.format(possible(at) || 0);
export const timeText = (at: number): string => TIME.format(possible(at));

export function Badge({
  tone,
  glyph,
  children,
}: {
  tone: Tone;
  glyph?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      {glyph && <span aria-hidden="true">{glyph}</span>}
      {children}
    </span>
  );
}

export function EndingBadge({ run }: { run: RunSummary }): JSX.Element {
  const { glyph, tone, label } = endingOf(run);
  return (
    <Badge tone={tone} glyph={glyph}>
      {label}
    </Badge>
  );
}

export function GoneBackBadge({ run }: { run: RunSummary }): JSX.Element | null {
  return run.goneBack ? (
    <Badge tone="plain" glyph="↩">
      {goneBackText(run)}
    </Badge>
  ) : null;
}

export function Card({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {hint && <span class="dim">{hint}</span>}
      </header>
      {children}
    </section>
  );
}

export function Meter({ part, whole, tone }: { part: number; whole: number; tone: Tone }): JSX.Element {
  return (
    <svg class={`meter ${tone}`} aria-hidden="true">
      <rect class="track" width="100%" height="100%" rx="2" />
      <rect width={`${whole > 0 ? (100 * part) / whole : 0}%`} height="100%" rx="2" />
    </svg>
  );
}

/** Parts of a whole side by side, each with a class for its colour. */
export function Stack({
  parts,
  whole,
}: {
  parts: [look: string, size: number][];
  whole: number;
}): JSX.Element {
  const across = (size: number): string => `${(100 * Math.max(size, 0)) / whole}%`;
  let end = 0;
  return (
    <svg class="meter stack" aria-hidden="true">
      {parts.map(([look, size]) => {
        end += size;
        return <rect key={look} class={look} x={across(end - size)} width={across(size)} height="100%" />;
      })}
    </svg>
  );
}

/** What the marks on the figures above mean. */
export function Notes({ notes }: { notes: string[] }): JSX.Element | null {
  return notes.length > 0 ? (
    <p class="notes dim" role="note">
      {notes.map((note) => (
        <span key={note}>{note} </span>
      ))}
    </p>
  ) : null;
}

const MAX_PROBLEMS = 20;

export function Problems({ title, problems }: { title: string; problems: string[] }): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <details class="problems">
      <summary>{title}</summary>
      {problems.slice(0, MAX_PROBLEMS).map((problem) => (
        <p key={problem}>{problem}</p>
      ))}
      {problems.length > MAX_PROBLEMS && <p>And {problems.length - MAX_PROBLEMS} more.</p>}
    </details>
  );
}
