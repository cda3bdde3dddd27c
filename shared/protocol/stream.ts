// Kept apart from the schemas, which a run that only writes events need not load.
import type { Usage } from './messages';

export const MAIN_AGENT = 'main';

export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
};

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cache_read_tokens: a.cache_read_tokens + b.cache_read_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
  };
}

/** Fragments that a later event repeats whole. They are shown, never stored. */
export function isLiveOnly(event: { type: string }): boolean {
  return event.type === 'delta' || event.type === 'tool_output';
}
