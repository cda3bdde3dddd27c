export function median(values: number[] = []): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  return values.length > 0 ? (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2 : undefined;
}
