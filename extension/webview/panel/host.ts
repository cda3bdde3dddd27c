import type { ListPlace } from '../../../shared/views/components/place';
import type { StepDetail } from '../../../shared/views/timeline';
import type { Route, ToHost, ToView } from '../../panel/messages';

/** It outlives a reload of the window; the host restores the panel from `route`. */
interface Saved {
  route?: Route;
  place?: ListPlace;
}

declare function acquireVsCodeApi(): {
  postMessage(message: ToHost): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

const api = acquireVsCodeApi();
const awaited = new Map<number, (details: StepDetail[]) => void>();
let lastRequest = 0;

export const send = (message: ToHost): void => api.postMessage(message);
export const saved = (): Saved => api.getState() ?? {};
export const save = (change: Saved): void => api.setState({ ...saved(), ...change });

export function loadDetails(steps: number[]): Promise<StepDetail[]> {
  const request = ++lastRequest;
  send({ type: 'details', request, steps });
  return new Promise((resolve) => awaited.set(request, resolve));
}

export function connect(onPage: (message: Extract<ToView, { type: 'page' }>) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<ToView>) => {
    if (data.type === 'page') {
      onPage(data);
      return;
    }
    awaited.get(data.request)?.(data.details);
    awaited.delete(data.request);
  });
  send({ type: 'ready' });
}
