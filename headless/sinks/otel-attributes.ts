export type Attributes = Record<string, string | number | boolean | string[] | null | undefined>;

const MAX_VALUE_CHARACTERS = 16_384;

function anyValue(key: string, value: NonNullable<Attributes[string]>): object {
  if (typeof value === 'string') return { stringValue: value.slice(0, MAX_VALUE_CHARACTERS) };
  if (typeof value === 'boolean') return { boolValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map((each) => anyValue(key, each)) } };
  // An attribute keeps one type, also when a cost happens to be whole.
  return key.endsWith('_usd') ? { doubleValue: value } : { intValue: value.toFixed(0) };
}

/** Attributes as OTLP writes them. What is unknown is left out. */
export function keyValues(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined || value === null ? [] : [{ key, value: anyValue(key, value) }],
  );
}
