import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { generate } from '../../extension/manifest/generate';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const plain = (value) => JSON.parse(JSON.stringify(value));

describe('the manifest', () => {
  const { contributes, capabilities, icon } = read('package.json');
  const { restrictedConfigurations } = capabilities.untrustedWorkspaces;

  it('matches the config schema (else run `npm run manifest`)', () => {
    const { configuration, restricted, fileSchema } = plain(generate());
    assert.deepEqual(contributes.configuration, configuration);
    assert.deepEqual(restrictedConfigurations, restricted);
    assert.deepEqual(read('config.schema.json'), fileSchema);
  });

  it('restricts what runs a program, widens a permission, ends the guard or redirects the model', () => {
    const keys =
      'hooks mcpServers checks permissions.allow permissions.mode guard.mode baseUrl editorModel passEnv';
    for (const key of keys.split(' ')) assert.ok(restrictedConfigurations.includes(`headway.${key}`), key);
    assert.ok(!restrictedConfigurations.includes('headway.permissions.deny'));
  });

  it('names only commands that it declares, and files that exist', () => {
    const declared = contributes.commands.map(({ command }) => command);
    for (const { command } of [...Object.values(contributes.menus).flat(), ...contributes.keybindings])
      assert.ok(declared.includes(command), command);
    const steps = contributes.walkthroughs[0].steps.map(({ media }) => media.markdown);
    for (const path of [
      icon,
      contributes.viewsContainers.activitybar[0].icon,
      contributes.jsonValidation[0].url,
      ...steps,
    ])
      assert.ok(existsSync(path), path);
  });
});
