import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const NEAR_PX = 24;

interface Following {
  scroller: RefObject<HTMLElement | null>;
  following: boolean;
  follow: () => void;
  /** Keeps what is on screen in place when rows arrive above it. */
  hold: () => void;
}

/** Keeps a scroller at its end for as long as the reader is there. */
export function useFollowing(): Following {
  const scroller = useRef<HTMLElement>(null);
  const stuck = useRef(true);
  const heldFromEnd = useRef<number | undefined>(undefined);
  const [following, setFollowing] = useState(true);
  const stick = (value: boolean): void => setFollowing((stuck.current = value));

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return undefined;
    let lastTop = 0;
    let opened = false;
    const atEnd = (): boolean => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX;
    box.onscroll = () => {
      if (atEnd() || box.scrollTop < lastTop) stick(atEnd());
      lastTop = box.scrollTop;
    };
    // What the reader has just expanded must not slide away.
    box.onclick = ({ target }) => {
      opened = target instanceof Element && target.closest('[aria-expanded]') !== null;
    };
    const observer = new ResizeObserver(() => {
      if (heldFromEnd.current !== undefined) box.scrollTop = box.scrollHeight - heldFromEnd.current;
      else if (opened) stick(atEnd());
      else if (stuck.current) box.scrollTop = box.scrollHeight;
      heldFromEnd.current = undefined;
      opened = false;
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return {
    scroller,
    following,
    follow() {
      stick(true);
      scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    },
    hold() {
      const box = scroller.current;
      heldFromEnd.current = box ? box.scrollHeight - box.scrollTop : undefined;
    },
  };
}
