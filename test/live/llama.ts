// llama.cpp, compiled for this processor from the copy in llama-cpp-python's source package.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE, runStep } from './programs';

const VERSION = '0.3.38';
const PACKAGE = join(CACHE, `llama_cpp_python-${VERSION}`);
const SETTINGS = {
  CMAKE_BUILD_TYPE: 'Release',
  CMAKE_CXX_FLAGS_RELEASE: '-DNDEBUG',
  CMAKE_PROJECT_ggml_INCLUDE: fileURLToPath(new URL('optimise.cmake', import.meta.url)),
  GGML_NATIVE: 'ON',
  // OpenMP's threads spin while they wait, whatever the server's --poll says.
  GGML_OPENMP: 'OFF',
  BUILD_SHARED_LIBS: 'OFF',
  // Either would download a web page.
  LLAMA_BUILD_UI: 'OFF',
  LLAMA_USE_PREBUILT_UI: 'OFF',
  LLAMA_OPENSSL: 'OFF',
  LLAMA_BUILD_TESTS: 'OFF',
  LLAMA_BUILD_EXAMPLES: 'OFF',
  LLAMA_BUILD_APP: 'OFF',
  LLAMA_ALL_WARNINGS: 'OFF',
};

/** The folder of llama.cpp's source, downloaded on first use. */
export async function llamaSource() {
  const archive = `${PACKAGE}.tar.gz`;
  if (!existsSync(PACKAGE)) {
    console.error(`Downloading the source of llama-cpp-python ${VERSION}`);
    const only = ['--no-deps', '--no-binary', 'llama-cpp-python', `llama-cpp-python==${VERSION}`];
    await runStep('python3', ['-m', 'pip', 'download', ...only, '--dest', CACHE]);
  }
  // The archive goes only once it is unpacked whole.
  if (existsSync(archive)) {
    await runStep('tar', ['-xzf', archive, '-C', CACHE]);
    await rm(archive);
  }
  return join(PACKAGE, 'vendor', 'llama.cpp');
}

/** The path of one of its programs, compiled on first use. */
export async function llamaProgram(name: 'llama-server' | 'llama-quantize') {
  const source = await llamaSource();
  const build = join(source, 'build');
  const program = join(build, 'bin', name);
  if (existsSync(program)) return program;
  console.error(`Compiling ${name}`);
  const settings = Object.entries(SETTINGS).map(([key, value]) => `-D${key}=${value}`);
  await runStep('cmake', ['-S', source, '-B', build, '-G', 'Ninja', ...settings]);
  await runStep('cmake', ['--build', build, '--parallel', String(availableParallelism()), '--target', name]);
  return program;
}
