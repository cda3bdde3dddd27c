import { createWriteStream, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import { CACHE, cleanEnv, findOrInstall, freePort, runStep, withServer } from './programs';

const MODEL = 'SmolLM2-1.7B-Instruct';
const REPOSITORY = `https://huggingface.co/HuggingFaceTB/${MODEL}`;
const FILES = [
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'model.safetensors',
];
const QUANTISATION = 'Q4_0';

const Manifest = z.object({ layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })) });

async function download(url: string, path: string) {
  if (existsSync(path)) return;
  console.error(`Downloading ${url}`);
  try {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    await pipeline(response.body, createWriteStream(`${path}.part`));
  } catch (error) {
    const why = error instanceof Error ? (error.cause ?? error.message) : error;
    throw new Error(`Could not download ${url} (${why}). Set HEADWAY_LIVE_GGUF to a model that you have.`, {
      cause: error,
    });
  }
  await rename(`${path}.part`, path);
}

/** Returns a 16-bit GGUF under `home`. Ollama does it because llama.cpp's own converter needs PyTorch. */
async function convert(ollama: string, source: string, home: string) {
  const host = `127.0.0.1:${await freePort()}`;
  const store = join(home, 'models');
  const env = { ...cleanEnv(home), OLLAMA_HOST: host, OLLAMA_MODELS: store, OLLAMA_NO_CLOUD: '1' };
  const modelfile = join(home, 'Modelfile');
  await writeFile(modelfile, `FROM "${source}"\n`);
  await withServer(
    { program: ollama, args: ['serve'], env, readyUrl: `http://${host}`, log: 'ollama.log' },
    () => runStep(ollama, ['create', 'local/live/model', '-f', modelfile], env),
  );
  const manifest = readFileSync(join(store, 'manifests/local/live/model/latest'), 'utf8');
  const layer = Manifest.parse(JSON.parse(manifest)).layers.find((one) => one.mediaType.endsWith('.model'));
  if (!layer) throw new Error(`ollama made no model from ${source}`);
  return join(store, 'blobs', layer.digest.replace(':', '-'));
}

/** The default model as a GGUF file, downloaded and converted on first use. */
export async function defaultWeights() {
  const target = join(CACHE, `${MODEL}-${QUANTISATION}.gguf`);
  if (existsSync(target)) return target;
  console.error(
    `Preparing ${MODEL} in ${CACHE}: a 3.4 GB download, and 12 GB of disk until it is converted.`,
  );
  const quantize = await findOrInstall('llama-quantize', 'llama.cpp');
  const ollama = await findOrInstall('ollama', 'ollama');
  const source = join(CACHE, MODEL);
  mkdirSync(source, { recursive: true });
  for (const file of FILES) await download(`${REPOSITORY}/resolve/main/${file}`, join(source, file));
  const work = mkdtempSync(join(CACHE, 'convert-'));
  process.once('exit', () => rmSync(work, { recursive: true, force: true }));
  console.error('Converting the model');
  const quantised = join(work, 'model.gguf');
  // Ollama does not recognise this model's pre-tokeniser, and the generic one splits text differently.
  const tokeniser = ['--override-kv', 'tokenizer.ggml.pre=str:smollm'];
  await runStep(quantize, [...tokeniser, await convert(ollama, source, work), quantised, QUANTISATION]);
  await rename(quantised, target);
  await Promise.all([source, work].map((folder) => rm(folder, { recursive: true })));
  return target;
}
