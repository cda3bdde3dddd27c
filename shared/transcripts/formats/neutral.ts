// A run a line, for any agent whose own format we do not read.
import * as z from 'zod';
import { Anything } from '../fields';
import { type Format, runPerRecord, type TranscriptTurn } from '../format';
import { recordedCall, turnOf } from '../turns';

const Call = z.object({
  tool: z.string(),
  args: Anything,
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
    recordedCall(tool, args ?? {}, {
      output: output ?? '',
      isError: isError ?? undefined,
      exitCode: exitCode ?? undefined,
    }),
  );
  return turnOf(text ?? '', steps, user ? { user } : undefined);
}

export const neutral: Format = {
  name: 'neutral',
  title: 'Neutral JSON Lines',
  recognises: (value) => Outline.safeParse(value).success,
  open: runPerRecord((value) => {
    const { id, turns } = Run.parse(value);
    return { id: id?.toString(), turns: turns.map(turnFrom) };
  }),
};
