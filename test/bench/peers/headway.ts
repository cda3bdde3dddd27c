// Headway, described as the peers are.
import { type Agent, KEY, MODEL } from '../../hosts/peers';

export const HEADWAY: Agent = {
  package: 'headless-runner',
  program: '.bin/headless-runner',
  args: ['--provider', 'openai', '--model', MODEL],
  permitAll: ['--permission-mode', 'bypass'],
  env: (url) => ({ HEADWAY_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY }),
  shell: (command) => ({ name: 'bash', args: { command } }),
  read: (path) => ({ name: 'read_file', args: { path } }),
  edit: (path, from, to) => ({ name: 'edit_file', args: { path, old_string: from, new_string: to } }),
};
