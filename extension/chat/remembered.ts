import * as z from 'zod';
import { PermissionMode } from '../../shared/protocol/outcome';

/** Apart from `Memory`, so that activation need not load zod. */
export const Remembered = z.object({
  sessionId: z.string().optional(),
  mode: PermissionMode,
  workingMode: PermissionMode,
  configured: PermissionMode,
});
