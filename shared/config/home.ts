import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

/** The folder of the user's own configuration and journals. */
export function headwayHome(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): string {
  if (env.HEADWAY_HOME) return resolve(env.HEADWAY_HOME);
  const user = (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(user, 'AppData', 'Local'), 'headway');
  if (platform === 'darwin') return join(user, 'Library', 'Application Support', 'headway');
  const data = env.XDG_DATA_HOME;
  return join(data && isAbsolute(data) ? data : join(user, '.local', 'share'), 'headway');
}
