import { join } from 'node:path';
import * as z from 'zod';
import type { Config } from '../../shared/config/schema';
import { showFailure } from '../notify';
import { allowAlways, alwaysAllowed } from '../setup/config';
import { keep, readKept } from './kept';

/** The rules that the person has allowed from a card, for one session or for its folder. */
export class Grants {
  readonly forSession: string[];
  private readonly path: string;

  constructor(
    storage: string,
    sessionId: string,
    private readonly root: string,
  ) {
    this.path = join(storage, 'grants', `${sessionId}.json`);
    this.forSession = z.array(z.string()).safeParse(readKept(this.path)).data ?? [];
  }

  /** As they are now: the person may remove one from the settings at any time. */
  get all(): string[] {
    return [...this.forSession, ...alwaysAllowed(this.root)];
  }

  addForSession(rules: string[]): void {
    this.forSession.push(...rules);
    keep(this.path, this.forSession);
  }

  async addForGood(rules: string[]): Promise<void> {
    await allowAlways(this.root, rules).catch((error: unknown) => {
      showFailure(error);
      this.addForSession(rules);
    });
  }

  /** A session's configuration is fixed, so it must not hold them. A rule that is also configured stays. */
  without(config: Config): Config {
    const allow = [...config.permissions.allow];
    for (const rule of alwaysAllowed(this.root))
      if (allow.includes(rule)) allow.splice(allow.lastIndexOf(rule), 1);
    return { ...config, permissions: { ...config.permissions, allow } };
  }
}
