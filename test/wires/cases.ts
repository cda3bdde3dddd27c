import type { Case } from './case';
import { CLOUDS } from './clouds';
import { VENDORS } from './vendors';

export const CASES: Case[] = [...VENDORS, ...CLOUDS];
