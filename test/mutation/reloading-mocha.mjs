// Stryker starts a new process for each mutant in a constant or a pattern, as it cannot reload ES modules.
// With the tests in one CommonJS bundle, a new Mocha in the same process does as well, many times faster.
import { createMochaTestRunner, strykerPlugins as mochaPlugins } from '@stryker-mutator/mocha-runner';

// Only where Mocha loads tests by `require` does it forget them again.
if (!process.features.require_module) throw new Error('Mutation testing needs Node 20.19, 22.12 or later.');

function createRunner(injector) {
  let mocha = createMochaTestRunner(injector);
  /** By mutated file, the tests that have killed. Tried first, they spare most mutants the rest of the suite. */
  const killers = {};
  async function reload() {
    await mocha.dispose();
    mocha = createMochaTestRunner(injector);
    await mocha.init();
  }
  return {
    capabilities: () => ({ reloadEnvironment: true }),
    init: () => mocha.init(),
    dryRun: (options) => mocha.dryRun(options),
    dispose: () => mocha.dispose(),
    async mutantRun(options) {
      if (options.reloadEnvironment) await reload();
      const known = (killers[options.activeMutant.fileName] ??= []);
      const likely = known.filter((test) => options.testFilter?.includes(test) ?? true);
      const first = likely.length > 0 ? await mocha.mutantRun({ ...options, testFilter: likely }) : undefined;
      if (first && first.status !== 'survived') return first;
      // A run without a filter would keep the last one.
      if (first && !options.testFilter) await reload();
      const result = await mocha.mutantRun(options);
      known.push(...(result.killedBy ?? []));
      return result;
    },
  };
}
createRunner.inject = createMochaTestRunner.inject;

export const strykerPlugins = [
  { kind: mochaPlugins[0].kind, name: 'reloading-mocha', factory: createRunner },
];
