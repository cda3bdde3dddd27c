import { createWriteStream, existsSync, mkdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { llamaProgram, llamaSource } from './llama';
import { CACHE, pythonEnvironment, runStep } from './programs';

const MODEL = 'SmolLM3-3B';
const REPOSITORY = `https://huggingface.co/HuggingFaceTB/${MODEL}`;
const FILES = [
  'chat_template.jinja',
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'model.safetensors.index.json',
  'model-00001-of-00002.safetensors',
  'model-00002-of-00002.safetensors',
];
const CONVERTER_NEEDS = ['torch==2.13.0', 'transformers==4.57.6', 'numpy', 'sentencepiece', 'protobuf'];
/** llama.cpp rearranges this one for the processor's vector instructions as it loads. */
const QUANTISATION = 'Q4_0';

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

/** Downloads the model into `folder`, and returns a 16-bit GGUF there. */
async function convert(folder: string) {
  const converted = join(folder, 'f16.gguf');
  if (existsSync(converted)) return converted;
  mkdirSync(folder, { recursive: true });
  for (const file of FILES) await download(`${REPOSITORY}/resolve/main/${file}`, join(folder, file));
  const script = join(await llamaSource(), 'convert_hf_to_gguf.py');
  const bin = await pythonEnvironment('converter', CONVERTER_NEEDS);
  console.error('Converting the model');
  await runStep(join(bin, 'python'), [script, folder, '--outtype', 'f16', '--outfile', `${converted}.part`]);
  await rename(`${converted}.part`, converted);
  await rm(dirname(bin), { recursive: true });
  return converted;
}

/** The default model as a GGUF file, downloaded and converted on first use. */
export async function defaultWeights() {
  const target = join(CACHE, `${MODEL}-${QUANTISATION}.gguf`);
  if (existsSync(target)) return target;
  console.error(`Preparing ${MODEL} in ${CACHE}: 6 GB and PyTorch to download, 20 GB of disk meanwhile.`);
  const folder = join(CACHE, MODEL);
  const converted = await convert(folder);
  await runStep(await llamaProgram('llama-quantize'), [converted, `${target}.part`, QUANTISATION]);
  await rename(`${target}.part`, target);
  await rm(folder, { recursive: true });
  return target;
}
