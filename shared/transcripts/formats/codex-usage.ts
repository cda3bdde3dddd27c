import * as z from 'zod';
import type { Usage } from '../../protocol/messages';
import { Count } from '../fields';

/** Codex counts cache reads and writes within the input, and reasoning within the output. */
export const CodexUsage = z
  .object({
    input_tokens: Count,
    cached_input_tokens: Count,
    cache_write_input_tokens: Count,
    output_tokens: Count,
  })
  .transform(({ input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens }): Usage => ({
    input_tokens,
    output_tokens,
    cache_read_tokens: cached_input_tokens,
    cache_write_tokens: cache_write_input_tokens,
  }));
