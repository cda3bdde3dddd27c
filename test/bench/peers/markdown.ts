const row = (cells: string[]) => `| ${cells.join(' | ')} |`;

export const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows].map(row).join('\n');

export const list = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');

/** Three significant digits at least, and never a fraction above 100. */
export const figure = (value: number | undefined) =>
  value === undefined ? 'n/a' : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
