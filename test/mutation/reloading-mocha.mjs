// Stryker starts a new process for each mutant in a constant or a pattern, as it cannot reload ES modules.
// With the tests in one CommonJS bundle, a new Mocha in the same process does as well, many times faster.
import { createMochaTestRunner, strykerPlugins as mochaPlugins } from '@stryker-mutator/mocha-runner';

function createRunner(injector) {
  let mocha = createMochaTestRunner(injector);
  /** By mutated file, the tests that have killed. Tried first, they spare most mutants the rest of the suite. */
  const killers = {};
  return {
    // Only where Mocha loads tests by `require` (Node 20.19 and later) does it forget them again.
    capabilities: () => ({ reloadEnvironment: process.features.require_module === true }),
    init: () => mocha.init(),
    dryRun: (options) => mocha.dryRun(options),
    dispose: () => mocha.dispose(),
    async mutantRun(options) {
      if (options.reloadEnvironment) {
        await mocha.dispose();
        mocha = createMochaTestRunner(injector);
        await mocha.init();
      }
      const known = (killers[options.activeMutant.fileName] ??= []);
      const likely = known.filter((test) => options.testFilter?.includes(test) ?? true);
      const first = likely.length > 0 ? await mocha.mutantRun({ ...options, testFilter: likely }) : undefined;
      if (first && first.status !== 'survived') return first;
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
