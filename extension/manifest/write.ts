// `npm run manifest`: brings package.json and the config file's JSON schema up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { generate } from './generate';

interface Manifest {
  capabilities: { untrustedWorkspaces: { restrictedConfigurations: string[] } };
  contributes: { configuration: object };
}

async function write(filepath: string, value: object): Promise<void> {
  const options = { ...(await resolveConfig(filepath)), filepath };
  writeFileSync(filepath, await format(JSON.stringify(value, null, 2), options));
}

const { configuration, restricted, fileSchema } = generate();
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Manifest;
manifest.contributes.configuration = configuration;
manifest.capabilities.untrustedWorkspaces.restrictedConfigurations = restricted;
await write('package.json', manifest);
await write('config.schema.json', fileSchema);
