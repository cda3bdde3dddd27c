// What a checkout may say before its user trusts it. A key that is not listed here is skipped.
import { isList, type Layer, layerOf, settingsOf, valueAt } from './layer';

/** Gives what may stand of a value, in view of the user's own, or nothing. */
type Admit = (value: unknown, own: unknown) => unknown;

const asIs: Admit = (value) => value;
const tighter: Admit = (value, own) => (typeof own === 'number' && Number(value) > own ? undefined : value);

const ADMITTED: Record<string, Admit> = {
  $schema: asIs,
  'guard.mode': (value) => (value === 'enforce' ? value : undefined),
  'guard.preset': asIs,
  'guard.maxWait': asIs,
  'guard.failure.threshold': asIs,
  'guard.repeat.enabled': asIs,
  'guard.repeat.thresholds': asIs,
  'guard.repeat.include': asIs,
  'guard.repeat.exclude': asIs,
  'permissions.deny': asIs,
  protect: asIs,
  'sandbox.enabled': (value) => (value === true ? value : undefined),
  'sandbox.network': (value) => (value === false ? value : undefined),
  'sandbox.hide': asIs,
  'tools.disallowed': asIs,
  'tools.allowed': (value, own) =>
    isList(value) && isList(own) ? value.filter((tool) => own.includes(tool)) : value,
  'budget.maxTurns': tighter,
  'budget.maxTotalTokens': tighter,
  'budget.maxCost': tighter,
  'budget.timeout': tighter,
};

/** Whether some value of this dotted key is skipped without trust. */
export function needsTrust(key: string): boolean {
  return ADMITTED[key] !== asIs;
}

/** `own` is what the user's own file says. `skipped` holds dotted keys. */
export function withoutTrust(layer: Layer, own: Layer): { layer: Layer; skipped: string[] } {
  const kept: [string, unknown][] = [];
  const skipped: string[] = [];
  for (const [key, value] of settingsOf(layer)) {
    const admitted = ADMITTED[key]?.(value, valueAt(own, key.split('.')));
    if (admitted !== undefined) kept.push([key, admitted]);
    const isWhole = isList(value)
      ? (isList(admitted) ? admitted.length : 0) === value.length
      : admitted !== undefined;
    if (!isWhole) skipped.push(key);
  }
  return { layer: layerOf(kept), skipped };
}
