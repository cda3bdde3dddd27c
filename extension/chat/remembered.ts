import * as z from 'zod';
import { Image } from '../../shared/protocol/messages';
import { PermissionMode } from '../../shared/protocol/outcome';

/** Apart from `Memory`, so that activation need not load zod. */
export const Remembered = z.object({
  sessionId: z.string().optional(),
  left: z.object({ sessionId: z.string(), root: z.string() }).optional(),
  notices: z.array(z.string()).default([]),
  mode: PermissionMode,
  workingMode: PermissionMode,
  configured: PermissionMode,
});

export const Unsent = z.array(z.object({ text: z.string(), images: z.array(Image).optional() }));
