// Headway looks for keys, endpoints and histories, so the tests get a fresh home and none of those.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const KEPT = /^(PATH|PATHEXT|LANG|LC_ALL|TZ|DISPLAY|SYSTEMROOT|COMSPEC|CI|HEADWAY_TEST_.*)$/i;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'headway-test-')));
const home = join(root, 'home');
mkdirSync(home);
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: home, USERPROFILE: home, TMPDIR: root, TEMP: root, TMP: root });
// Left to themselves, the clouds' libraries look for credentials at a metadata address.
Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
});
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
