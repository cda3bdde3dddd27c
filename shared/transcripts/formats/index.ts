import type { Format } from '../format';
import { neutral } from './neutral';

/** Asked in this order: plain messages come last, since other formats hold such messages too. */
export const FORMATS: Format[] = [neutral, ];
