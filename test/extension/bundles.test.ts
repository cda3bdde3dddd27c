import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const built = (name) => readFileSync(`dist/${name}`, 'utf8');

describe("the extension's bundles", () => {
  for (const name of ['extension.cjs', 'panel.js']) {
    it(`keep the agent and its libraries out of ${name}, which the person waits for`, () =>
      assert.ok(built(name).length < 50_000, `${name} has ${built(name).length} bytes`));
  }

  it("hold nothing that would end the panel's inline script or style early", () =>
    assert.doesNotMatch(built('panel.js') + built('panel.css'), /<!--|<\/(script|style)/i));
});
