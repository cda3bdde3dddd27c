import { useEffect, useState } from 'preact/hooks';
import { SETTLING_MS } from '../../../shared/views/chat-settling';

export const idsOf = (items: { id: number }[] = []): string => items.map(({ id }) => id).join();

/** False for a moment after one of these has come or gone, when a click or key may be meant for another. */
export function useSettled(items?: { id: number }[]): boolean {
  const ids = idsOf(items);
  const [settled, settle] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => settle(ids), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [ids]);
  return settled === ids;
}
