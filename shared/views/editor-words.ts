/** The flags that the agent's own errors advise. Not `--model` and its like, which a server's words may hold too. */
const SETTINGS = {
  '--context-window': 'contextWindow',
  '--max-cost': 'budget.maxCost',
  '--max-total-tokens': 'budget.maxTotalTokens',
  '--stream-timeout': 'streamTimeout',
};

/** An error as one who has no command line needs it. */
export const namingSettings = (message: string): string =>
  Object.entries(SETTINGS)
    .reduce((text, [flag, key]) => text.replaceAll(flag, `headway.${key}`), message)
    // A key that the editor stores wins over the variable.
    .replace(/the key in \w+_API_KEY/, 'the API key');

/** A notification would make `[label](command:…)` a link. */
export const inert = (message: string): string => message.replaceAll('](', '] (');

/** A quick pick would draw `$(name)` as an icon. */
export const withoutIcons = (text: string): string => text.replaceAll('$(', '\\$(');
