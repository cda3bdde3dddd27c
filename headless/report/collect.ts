// The runs that a report shows, one at a time, so that memory holds only one file.
import type { Config } from '../../shared/config/schema';
import { Copies } from '../../shared/runs/copies';
import { type Reading, type Run, runsIn } from '../../shared/runs/read';
import type { Inputs } from '../audit/inputs';

export function collect(inputs: Inputs, home: string, config: () => Config): AsyncGenerator<Run> {
  const seen = new Map<string, number>();
  const reading: Reading = {
    home,
    config,
    copies: new Copies(),
    onProblem: (message) => inputs.complain(message),
    // Files from several CI jobs often have one name.
    rename(session) {
      const copy = (seen.get(session) ?? 0) + 1;
      seen.set(session, copy);
      return copy > 1 ? `${session} (${copy})` : session;
    },
  };
  return inputs.read(({ path, parts }) => runsIn(path, reading, parts));
}
