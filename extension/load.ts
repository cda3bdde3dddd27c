type Parts = (typeof import('./parts'))['PARTS'];
type Part<Name extends keyof Parts> = Awaited<ReturnType<Parts[Name]>>;

/** These may be loaded for what happens outside the window, or to its settings. */
const UNASKED: readonly (keyof Parts)[] = ['freshness', 'model', 'others'];

let onUse: (() => void) | undefined;

/** Every view and command needs a part, so a load tells that the user has turned to Headway. */
export function whenUsed(listener: () => void): void {
  onUse = listener;
}

/** For code that runs at activation, where a plain `import()` would bring a part's libraries into its file. */
export async function load<Name extends keyof Parts>(name: Name): Promise<Part<Name>> {
  if (!UNASKED.includes(name)) onUse?.();
  const { PARTS } = await import('./parts');
  return (await PARTS[name]()) as Part<Name>;
}
