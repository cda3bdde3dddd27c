import { useLayoutEffect, useRef } from 'preact/hooks';
import type { FromView, ToView } from '../../view/messages';

declare function acquireVsCodeApi(): { postMessage(message: FromView): void };

const host = acquireVsCodeApi();

export const post = (message: FromView): void => host.postMessage(message);

export function useHost(listener: (message: ToView) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<ToView>): void => latest.current(data);
    addEventListener('message', receive);
    return () => removeEventListener('message', receive);
  }, []);
}
