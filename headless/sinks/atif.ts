import type { Sink, SinkSetting } from '../run/sink';
import { Trajectories } from './atif-trajectory';
import { OutputFile } from './output-file';
import { portableJson } from './portable-json';

/** Writes the run as a trajectory in the Agent Trajectory Interchange Format. */
export function openAtif({ env, journalPath, patchPath }: SinkSetting, path: string): Sink {
  const file = new OutputFile('--atif', path, env, [journalPath, patchPath]);
  const trajectories = new Trajectories();
  return {
    add(entry) {
      file.start();
      trajectories.add(entry);
    },
    finish: (result) =>
      Promise.resolve().then(() => file.write(`${portableJson(trajectories.whole(result), 2)}\n`)),
  };
}
