// The speed table, what qualifies it, and the targets, as blocks of Markdown.
import { median } from '../median';
import { figure, list, table } from './markdown';
import type { AgentSpeed, Measure, Speed } from './speed';
import type { Verdict } from './targets';

const ROWS: Record<Measure, string> = {
  installedMib: 'Installed, MiB',
  startMs: 'Start to first request, ms',
  wallMs: 'One answer, start to exit, ms',
  peakMib: 'One answer, peak memory, MiB',
  requestBytes: 'First request, bytes',
  readMs: 'Read turn, ms',
  shellMs: 'Shell turn, ms',
};

const caveats = ({ name, failures, checked, wrongResults }: AgentSpeed) => [
  ...failures.map(
    ({ script, ending, exit, requests, wrongResults }) =>
      `${name}: one ${script} run FAILED and is left out (${exit === undefined ? ending : `exit ${exit}`}, ${requests} requests, ${wrongResults.length} wrong results).`,
  ),
  ...(wrongResults.length > 0
    ? [`${name}: ${wrongResults.length} of ${checked} tool results lacked the expected text.`]
    : []),
];

function baseline({ agents: [headway], bareNodeMs }: Speed): string {
  const [ours, bare] = [median(headway.samples.startMs), median(bareNodeMs)];
  if (ours === undefined) return '';
  return `\`node -e 0\` takes ${figure(bare)} ms from spawn to exit in an empty environment, so Headway's start is ${figure(ours / bare)} times that. These two, and Headway's time for one answer, are medians of ${bareNodeMs.length}.`;
}

const verdictRow = ({ title, unit, ours, limit, basis, met }: Verdict) => [
  title,
  `${figure(ours)} ${unit}`,
  limit === undefined ? 'n/a' : `${figure(limit)} ${unit}`,
  basis,
  met === undefined ? 'no peer measured' : met ? 'met' : 'MISSED',
];

export function speedReport(speed: Speed, verdicts: Verdict[]): string[] {
  const { agents, reps } = speed;
  const rows = Object.entries(ROWS)
    .filter(([measure]) => agents.some(({ samples }) => samples[measure]))
    .map(([measure, title]) => [title, ...agents.map(({ samples }) => figure(median(samples[measure])))]);
  return [
    '## Speed',
    table(
      [`Median of ${reps}`, ...agents.map(({ name }) => name)],
      [['Version', ...agents.map(({ version }) => version)], ...rows],
    ),
    baseline(speed),
    list(agents.flatMap(caveats)),
    table(['Target', 'Headway', 'Limit', 'Set by', 'Result'], verdicts.map(verdictRow)),
  ];
}
