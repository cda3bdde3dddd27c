import type { Sink } from '../run/sink';
import { Trajectories } from './atif-trajectory';
import type { OutputFile } from './output-file';
import { portableJson } from './portable-json';

/** Writes the run as a trajectory in the Agent Trajectory Interchange Format. */
export function openAtif(file: OutputFile): Sink {
  const trajectories = new Trajectories();
  return {
    add: (entry) => trajectories.add(entry),
    write(result) {
      file.write(`${portableJson(trajectories.whole(result), 2)}\n`);
      return result;
    },
  };
}
