type Parts = (typeof import('./parts'))['PARTS'];
type Part<Name extends keyof Parts> = Awaited<ReturnType<Parts[Name]>>;

/** For code that runs at activation, where a plain `import()` would bring a part's libraries into its file. */
export async function load<Name extends keyof Parts>(name: Name): Promise<Part<Name>> {
  const { PARTS } = await import('./parts');
  return (await PARTS[name]()) as Part<Name>;
}
