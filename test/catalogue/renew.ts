// `npm run catalogue`: renews the catalogue's facts from the newest LiteLLM and genai-prices. Needs Python with pip.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { FactsFile, print } from './facts';
import { fromGenaiPrices, fromLiteLlm, merge } from './registries';

const FACTS = join(import.meta.dirname, '../../shared/providers/model-facts.json');
/** genai-prices keeps its data as Python objects. */
const PRINT_PROVIDERS = `
import decimal, json
from genai_prices.data import providers
def plain(it):
    if isinstance(it, decimal.Decimal): return float(it)
    return vars(it) if hasattr(it, '__dict__') else str(it)
print(json.dumps(providers, default=plain))`;

const folder = mkdtempSync(join(tmpdir(), 'headway-catalogue-'));
const python = (...args: string[]): string =>
  execFileSync('python3', args, {
    env: { ...process.env, PYTHONPATH: folder },
    encoding: 'utf8',
    maxBuffer: 64 << 20,
  });
const install = (...args: string[]): string =>
  python('-m', 'pip', 'install', '-q', '--no-compile', '--only-binary=:all:', '--target', folder, ...args);

function versionOf(name: string): string {
  const pattern = new RegExp(`^${name.replace('-', '_')}-(.+)\\.dist-info$`);
  const [version] = readdirSync(folder).flatMap((entry) => pattern.exec(entry)?.[1] ?? []);
  if (version === undefined) throw new Error(`pip did not install ${name}.`);
  return version;
}

try {
  install('genai-prices');
  install('--no-deps', 'litellm');
  const read = new Date().toISOString().slice(0, 10);
  const before = FactsFile.parse(JSON.parse(readFileSync(FACTS, 'utf8'))).models;
  const modelFile = readFileSync(join(folder, 'litellm/model_prices_and_context_window_backup.json'), 'utf8');
  const lite = fromLiteLlm(JSON.parse(modelFile));
  const genai = fromGenaiPrices(JSON.parse(python('-c', PRINT_PROVIDERS)), read);
  const { models, disputed } = merge(lite, genai, before);
  const sources = { litellm: versionOf('litellm'), 'genai-prices': versionOf('genai-prices') };
  writeFileSync(FACTS, print({ sources, read, models }));

  const names = Object.keys(models);
  const changed = names.filter((name) => !isDeepStrictEqual(models[name], before[name]));
  console.log(`${names.length} models, of which ${changed.length} are new or changed.`);
  for (const name of disputed) {
    const [ours, theirs] = [lite, genai].map(
      (it) => `$${it[name]?.price.input} and $${it[name]?.price.output}`,
    );
    console.log(`${name}: took LiteLLM's ${ours}, where genai-prices has ${theirs}.`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
