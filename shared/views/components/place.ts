// Where the reader is: what the list shows, how far it is scrolled, and what has the keyboard's focus.
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { NO_FILTER, type RunFilter } from '../figures';
import { LATEST_FIRST, type Sort } from '../sorting';

/** It is kept outside the list, which is gone while a run is open. */
export interface ListPlace {
  filter: RunFilter;
  sort: Sort;
  /** How many runs are drawn, and how many days and models. */
  rows: number;
  groups: number;
  /** How the list was left for a run. `opener` is the `data-opener` of the button. */
  left?: { scroll: number; opener: string };
}

export const FIRST_PLACE: ListPlace = { filter: NO_FILTER, sort: LATEST_FIRST, rows: 50, groups: 7 };

/** Only a focus that went with the last page is taken, never one in another view. */
function takeFocus(element: HTMLElement | null | undefined): void {
  const active = document.activeElement;
  if (document.hasFocus() && (active === document.body || active?.matches(':disabled')))
    element?.focus({ preventScroll: true });
}

/** For a page that has just replaced another. Give the result to its heading, with a `tabIndex` of -1. */
export function useArrival<Heading extends HTMLElement>(left?: ListPlace['left']): RefObject<Heading | null> {
  const heading = useRef<Heading>(null);
  useLayoutEffect(() => {
    const openers = [...document.querySelectorAll<HTMLElement>('[data-opener]')];
    scrollTo(0, left?.scroll ?? 0);
    takeFocus(openers.find(({ dataset }) => dataset.opener === left?.opener) ?? heading.current);
  }, []);
  return heading;
}
