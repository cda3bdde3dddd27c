// A run a line, for any agent whose own format we do not read.
import * as z from 'zod';
import type { Format, TranscriptTurn } from '../format';
import { stepOf, turnOf } from '../turns';

const Call = z.object({
  tool: z.string(),
  args: z.unknown().optional(),
  output: z.string().nullish(),
  isError: z.boolean().nullish(),
  exitCode: z.number().nullish(),
});
const Turn = z.object({
  user: z.string().nullish(),
  text: z.string().nullish(),
  calls: z.array(Call).nullish(),
});
const Run = z.object({ id: z.union([z.string(), z.number()]).nullish(), turns: z.array(Turn) });
const Outline = z.object({ turns: z.array(z.unknown()) });

function turnFrom({ user, text, calls }: z.infer<typeof Turn>): TranscriptTurn {
  const steps = (calls ?? []).map(({ tool, args, output, isError, exitCode }) =>
    stepOf(tool, args ?? {}, {
      output: output ?? '',
      isError: isError ?? undefined,
      exitCode: exitCode ?? undefined,
    }),
  );
  return turnOf(text ?? '', steps, user ? { user, afterMessage: true } : undefined);
}

export const neutral: Format = {
  name: 'neutral',
  recognises: (value) => Outline.safeParse(value).success,
  open: () => ({
    add({ value }) {
      const { id, turns } = Run.parse(value);
      return { id: id?.toString(), turns: turns.map(turnFrom) };
    },
    end: () => undefined,
  }),
};
