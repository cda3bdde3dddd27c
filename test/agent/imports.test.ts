import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

/** For each file of a layer, the others there that it imports, whether for code or only for types. */
function importsIn(layer: string): Map<string, string[]> {
  const folder = fileURLToPath(new URL(`../../shared/${layer}`, import.meta.url));
  const siblings = (file: string) =>
    ts
      .preProcessFile(readFileSync(join(folder, file), 'utf8'))
      .importedFiles.flatMap(({ fileName }) =>
        fileName.startsWith('.') ? join(dirname(file), `${fileName}.ts`) : [],
      );
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.ts'),
  );
  return new Map(files.map((file) => [file, siblings(file)]));
}

/** Takes away each file that imports none of those left. What stays is in a circle, or leads into one. */
function entangled(imports: Map<string, string[]>): string[] {
  const left = [...imports].filter(([, others]) => others.some((other) => imports.has(other)));
  return left.length === imports.size ? [...imports.keys()] : entangled(new Map(left));
}

// Between folders, the layers in eslint.config.mjs rule circles out.
describe('import circles', () => {
  for (const layer of ['agent', 'proof', 'host']) {
    it(`shared/${layer} has none`, () => assert.deepEqual(entangled(importsIn(layer)), []));
  }

  it('would be found', () => {
    const imports = importsIn('agent');
    imports.get('agent.ts').push('loop.ts');
    assert.ok(entangled(imports).includes('loop.ts'));
  });
});
