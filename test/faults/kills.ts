// Kills the proof command at a seeded moment of an experiment, often its recovery too, and then starts it again.
import { existsSync, mkdirSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pause } from '../../shared/journal/lock';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { runCommand } from '../support/runner';
import { snapshot } from '../support/snapshot';

const EACH = 'for n in 1 2 3 4 5 6 7 8 9 10; do';
const START = `echo "*.o" > .gitignore; ${EACH}
  mkdir gone$n dir$n; echo $n | tee edit$n mode$n gone$n/f dir$n/f file$n; ln -s edit$n link$n; done`;
const CHANGE = `${EACH}
  echo changed $n > edit$n; chmod 700 mode$n; rm -r gone$n dir$n file$n; echo $n > dir$n; ln -sf mode$n link$n
  mkdir -p file$n new$n/sub; echo $n | tee file$n/f new$n/sub/f new$n/f.o; chmod 750 new$n; done`;
/** About how many times the names in the tree's top folder change while it is swapped, or put back. */
const STEPS = 140;

function randomOf(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x85ebca6b) + 0x6d2b79f5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Kills at the `step`th change in `folder`, which does not depend on the machine's speed as a delay would. */
const killAt =
  (folder: string, step: number, delayMs = 0) =>
  (child) => {
    const watcher = watch(folder, () => {
      if (step-- !== 0) return;
      pause(delayMs);
      child.kill('SIGKILL');
    });
    child.once('close', () => watcher.close());
  };

/** Plays seeds until `count` kills have hit an experiment. `seen` counts the states that they left. */
export async function playKills(count: number, firstSeed = 1) {
  const cwd = committed(START);
  const old = snapshot(cwd);
  sh(cwd, CHANGE);
  const ours = snapshot(cwd);
  const home = folderWith();
  const records = join(home, 'contents.experiments');
  mkdirSync(records);
  const place = { cwd, env: { HEADWAY_HOME: home } };
  // Without a check, the command only recovers.
  const recover = (during?) => runCommand(['proof'], { ...place, during });
  const recordsLeft = () => readdirSync(records).filter((name) => existsSync(join(records, name, 'root')));
  const seen = {
    'files in place': 0,
    'all swapped': 0,
    'partly swapped': 0,
    'recovery killed too': 0,
    missed: 0,
  };
  for (let seed = firstSeed, hits = 0; hits < count; seed++) {
    if (seen.missed > 3 * count + 10) return { seen, failure: 'The kills do not hit the experiment.' };
    const random = randomOf(seed);
    const during =
      random() < 0.15 ? killAt(records, 1, random() * 40) : killAt(cwd, Math.floor(random() * 2 * STEPS));
    await runCommand(['proof', '--check', 'true'], { ...place, during });
    const isHit = recordsLeft().length > 0;
    const left = snapshot(cwd);
    const state = isDeepStrictEqual(left, ours)
      ? 'files in place'
      : isDeepStrictEqual(left, old)
        ? 'all swapped'
        : 'partly swapped';
    seen[isHit ? state : 'missed']++;
    if (isHit) hits++;
    if (isHit && random() < 0.5) {
      await recover(killAt(cwd, Math.floor((random() * STEPS) / 2)));
      if (recordsLeft().length > 0) seen['recovery killed too']++;
    }
    const { stderr } = await recover();
    if (!isDeepStrictEqual(snapshot(cwd), ours) || recordsLeft().length > 0)
      return { seen, failure: `Seed ${seed} left the tree changed: ${stderr}${sh(cwd, 'ls -A')}` };
  }
  return { seen };
}
