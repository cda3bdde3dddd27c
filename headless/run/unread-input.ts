// Tells of input that nobody asked us to read. It takes no byte, since a `while read` loop around us may need them.
import { spawnSync } from 'node:child_process';
import { fstatSync } from 'node:fs';
import { complain } from '../output/streams';

/** Late enough not to delay the first request. */
const FIRST_LOOK_MS = 500;
/** Linux gives the length of a pipe only through the FIONREAD ioctl, which Node lacks. */
const COUNT_BYTES = '$n = pack "i", 0; ioctl STDIN, 0x541B, $n and print unpack "i", $n';

function isWaiting(): boolean {
  const input = fstatSync(0);
  if (input.isCharacterDevice()) return false;
  if (process.platform !== 'linux') return input.size > 0;
  const { output } = spawnSync('/usr/bin/perl', ['-e', COUNT_BYTES], {
    stdio: ['inherit', 'pipe', 'ignore'],
    env: {},
    encoding: 'utf8',
    timeout: 2000,
  }) as { output: (string | null)[] | null };
  const count = output?.[1];
  // Without a count, a shell's pipe is taken to hold something.
  return count ? Number(count) > 0 : input.size > 0 || input.isFIFO();
}

/** Looks soon after `run` has begun, and again at its end, since what feeds the pipe may be slow. */
export async function warningOfUnreadInput<Result>(run: Promise<Result>): Promise<Result> {
  let hasWarned = false;
  const look = (): void => {
    if (hasWarned || !isWaiting()) return;
    hasWarned = true;
    complain(
      'warning: Standard input was not read. To send it with the task, add - as in: headless-runner "task" -',
    );
  };
  const timer = setTimeout(look, FIRST_LOOK_MS).unref();
  try {
    return await run;
  } finally {
    clearTimeout(timer);
    look();
  }
}
