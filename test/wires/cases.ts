import type { Case } from './case';
import { VENDORS } from './vendors';

export const CASES: Case[] = [...VENDORS];
