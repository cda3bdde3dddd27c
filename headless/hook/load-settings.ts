// A bundle of its own, which is only loaded when the configuration has changed.
import { loadConfig } from '../../shared/config/load';
import type { GuardSettings } from '../../shared/guard/settings';

export const loadSettings = (root: string): GuardSettings =>
  loadConfig({ root, env: process.env, trusted: false }).config.guard;
