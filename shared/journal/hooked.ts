// Another agent's session, as its hooks record it. They are short-lived processes, so no lock shows that it is alive.

const RECENT_MS = 5 * 60_000;

/** The agent of a session whose id is `hook-AGENT-SESSION`. Undefined for one of our own. */
export const hookedAgent = (id: string): string | undefined => /^hook-([a-z]+)-/.exec(id)?.[1];

/** Whether it is a hooked session that was written in the last few minutes. */
export const isHookedLately = ({ id, updatedAt }: { id: string; updatedAt: number }): boolean =>
  hookedAgent(id) !== undefined && Date.now() - updatedAt < RECENT_MS;
