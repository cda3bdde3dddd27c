// What Headway is held to, some of it against the peers of the same run.
import { median } from '../median';
import type { Measure, Speed } from './speed';

export interface Verdict {
  title: string;
  unit: string;
  ours: number;
  /** Missing where it depends on peers and none was measured. */
  limit?: number;
  basis: string;
  met?: boolean;
}

export function judge({ agents: [headway, ...peers], bareNodeMs }: Speed): Verdict[] {
  function againstPeers(measure: Measure) {
    const [fastest] = peers
      .map(({ name, samples }) => ({ name, value: median(samples[measure]) }))
      .filter(({ value }) => value !== undefined)
      .sort((a, b) => a.value - b.value);
    return {
      limit: fastest && fastest.value / 3,
      basis: `a third of the fastest peer${fastest ? `, ${fastest.name}` : ''}`,
    };
  }
  const targets: [string, Measure, string, { limit?: number; basis?: string }][] = [
    ['Start to first request', 'startMs', 'ms', againstPeers('startMs')],
    [
      'Start to first request',
      'startMs',
      'ms',
      { limit: 3 * median(bareNodeMs), basis: '3 times `node -e 0`' },
    ],
    ['Read turn', 'readMs', 'ms', againstPeers('readMs')],
    ['Shell turn', 'shellMs', 'ms', againstPeers('shellMs')],
    ['Peak memory', 'peakMib', 'MiB', { limit: 75 }],
    ['First request', 'requestBytes', 'bytes', { limit: 7000 }],
    ['Installed size', 'installedMib', 'MiB', { limit: 15 }],
  ];
  return targets.flatMap(([title, measure, unit, { limit, basis = 'fixed' }]) => {
    const ours = median(headway.samples[measure]);
    return ours === undefined
      ? []
      : [{ title, unit, ours, limit, basis, met: limit === undefined ? undefined : ours <= limit }];
  });
}
