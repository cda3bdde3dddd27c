import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { Sink, SinkSetting } from '../run/sink';
import { Trajectories } from './atif-trajectory';
import { portableJson } from './otel-json';

/** Writes the run as a trajectory in the Agent Trajectory Interchange Format. */
export function openAtif(_setting: SinkSetting, path: string): Sink {
  const target = resolve(path);
  const cannotWrite = (error: unknown): string =>
    `Cannot write the trajectory to ${path}: ${messageOf(error)}`;
  const open = (flags: string): number => {
    mkdirSync(dirname(target), { recursive: true });
    return openSync(target, flags);
  };
  // Held open, so that a link which the run puts in its place is never followed.
  let file: number;
  try {
    file = open('a');
  } catch (error) {
    throw new UsageError(cannotWrite(error));
  }

  function write(text: string): void {
    const stats = fstatSync(file);
    if (stats.isFile() && stats.nlink === 0) {
      // The run removed it, as `git clean` does.
      closeSync(file);
      file = open('wx');
    } else if (stats.isFile()) ftruncateSync(file);
    writeFileSync(file, text);
    closeSync(file);
  }

  const trajectories = new Trajectories();
  return {
    add: (entry) => trajectories.add(entry),
    finish(result) {
      try {
        write(`${portableJson(trajectories.whole(result), 2)}\n`);
        return Promise.resolve();
      } catch (error) {
        return Promise.reject(new Error(cannotWrite(error)));
      }
    },
  };
}
