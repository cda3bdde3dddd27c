import * as z from 'zod';
import type { Usage } from '../../protocol/messages';
import { count } from './lenient';

/** Codex counts cached input within the input, and reasoning within the output. */
export const CodexUsage = z
  .object({ input_tokens: count, cached_input_tokens: count, output_tokens: count })
  .transform(({ input_tokens, cached_input_tokens, output_tokens }): Usage => ({
    input_tokens,
    output_tokens,
    cache_read_tokens: cached_input_tokens,
    cache_write_tokens: 0,
  }));
