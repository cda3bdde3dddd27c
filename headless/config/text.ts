import { table } from '../output/layout';
import type { Overview } from './overview';

const MAX_DESCRIPTION = 70;

const section = (heading: string, lines: string[], whenEmpty?: string): string[] => {
  if (lines.length === 0) return whenEmpty === undefined ? [] : [`${heading}: ${whenEmpty}`];
  return [[`${heading}:`, ...lines.map((line) => `  ${line.replaceAll('\n', '\n  ')}`)].join('\n')];
};

const shortened = (text: string): string =>
  text.length > MAX_DESCRIPTION ? `${text.slice(0, MAX_DESCRIPTION - 3)}...` : text;

export function overviewText(overview: Overview): string {
  const { workspace, home, trusted, model, settings, skipped, instructions, skills, servers } = overview;
  const server = model?.base_url ? ` at ${model.base_url as string}` : '';
  const head = table([
    ['Workspace', `${workspace} (${trusted ? 'trusted' : 'not trusted'})`],
    ['Home', home],
    ['Model', model ? `${model.name} (${model.provider}${server})` : 'none; see headless-runner --help'],
  ]);
  // The value comes last, since a long one would push a column after it off the screen.
  const given = settings
    .filter(({ sources }) => sources.length > 0)
    .map(({ key, value, sources }) => [key, sources.join(' + '), JSON.stringify(value)]);
  const defaults = settings
    .filter(({ sources }) => sources.length === 0)
    .map(({ key, value }) => [key, JSON.stringify(value)])
    .filter(([, value]) => value !== '[]' && value !== '{}');
  const parts = [
    head.join('\n'),
    ...section('Settings, and where they came from', table(given), 'none given'),
    ...section('Defaults', table(defaults)),
    ...section('Skipped until you pass --trust-workspace', skipped),
    ...section(
      'Instructions',
      instructions.map(({ path, imported_by: by }) => (by ? `${path} (imported by ${by})` : path)),
      'none',
    ),
    ...section(
      'Skills and commands',
      table(skills.map(({ name, path, description }) => [`/${name}`, path, shortened(description)])),
      'none',
    ),
    ...section(
      'MCP servers',
      servers.map(({ name, source, settings: written, problems }) =>
        [`${name}, from ${source}`, JSON.stringify(written), ...problems].join('\n  '),
      ),
      'none',
    ),
    ...section('Warnings', overview.warnings),
  ];
  return `${parts.join('\n\n')}\n`;
}
