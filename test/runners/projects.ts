// Tiny projects for real test runners. In each, `adds` and `subtracts` pass, `divides` fails, `rounds` is skipped and,
// where the runner can say so, `overflows` is expected to fail.

const suite = (header, last = '') => `${header}
const assert = require('node:assert');
describe('sums', () => {
  it('adds', () => new Promise((done) => setTimeout(done, 60)));
  describe('hard ones', () => {
    it('divides', () => { assert.equal(1, 2); });
    it.skip('rounds', () => {});
  });
  it('subtracts', () => {});
  ${last}
});
`;
const OVERFLOWS = `() => { throw new Error('too big'); }`;

const java = (name, body) => `package calc;
import org.junit.*;
public class ${name} {
  ${body}
}
`;
const SUMS = java(
  'SumsTest',
  `@Test public void adds() {}
  @Test public void divides() { Assert.assertEquals(1, 2); }
  @Ignore @Test public void rounds() {}`,
);
const MORE = java('MoreTest', '@Test public void subtracts() {}');

// The versions are those of Debian 12, whose repository serves with no network.
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const PARENT = '<groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>';
const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
const child = (name) => pom(`<parent>${PARENT}</parent><artifactId>${name}</artifactId>`);

export const PROJECTS = {
  mocha: { 'test/sums.js': suite(''), 'hook.js': `after(${OVERFLOWS}); it('adds', () => {});` },
  jest: {
    'package.json': '{}',
    'sums.test.js': suite('', `it.todo('overflows');`),
    'broken.spec.js': `require('./missing');`,
  },
  vitest: {
    'sums.test.js': suite(`import { describe, it } from 'vitest';`, `it.todo('overflows');`),
    'broken.spec.js': `import './missing';`,
  },
  node: {
    'broken.js': `require('./missing');`,
    'quits.js': 'process.exit(0);',
    'sums.test.js': suite(
      `const { describe, it } = require('node:test');`,
      `it('overflows', { todo: true }, ${OVERFLOWS});`,
    ),
  },
  tape: {
    'sums.js': `const test = require('tape');
test('sums', (t) => {
  t.ok(true, 'adds');
  t.ok(false, 'divides');
  t.ok(true, 'rounds', { skip: true });
  t.ok(true, 'subtracts');
  t.ok(false, 'overflows', { todo: true });
  t.end();
});
`,
  },
  ava: {
    'package.json': '{}',
    'test.js': `const test = require('ava');
test('adds', (t) => t.pass());
test('divides', (t) => t.is(1, 2));
test.skip('rounds', (t) => t.pass());
test('subtracts', (t) => t.pass());
test.failing('overflows', (t) => t.fail());
`,
  },
  pytest: {
    'test_sums.py': `import pytest
def test_adds(): pass
class TestHard:
    @pytest.mark.parametrize("by", ["a - b"])
    def test_divides(self, by): assert 1 == 2
@pytest.mark.skip(reason="later")
def test_rounds(): pass
def test_subtracts(): pass
@pytest.mark.xfail
def test_overflows(): assert False
`,
    'broken.py': 'import missing\n',
    'odd.py': `import pytest
@pytest.mark.xfail
def test_lucky(): pass
@pytest.fixture
def db(): raise OSError()
def test_stores(db): pass
@pytest.fixture
def lock():
    yield
    raise OSError()
def test_locks(lock): pass
`,
  },
  unittest: {
    'test_sums.py': `import unittest
class Sums(unittest.TestCase):
    def test_adds(self):
        """Has a docstring."""
    def test_divides(self):
        for by in (1, 2):
            with self.subTest(by=by): self.assertEqual(by, 0)
    @unittest.skip("later")
    def test_rounds(self): pass
    def test_subtracts(self): pass
    @unittest.expectedFailure
    def test_overflows(self): self.fail()
`,
  },
  go: {
    'go.mod': 'module calc\n\ngo 1.20\n',
    'sums_test.go': `package calc
import "testing"
func TestAdds(t *testing.T) {}
func TestHard(t *testing.T) {
	t.Run("divides", func(t *testing.T) { t.Error("no") })
	t.Run("rounds", func(t *testing.T) { t.Skip("later") })
}
`,
    'more/more_test.go': 'package more\nimport "testing"\nfunc TestSubtracts(t *testing.T) {}\n',
  },
  cargo: {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`
/// calc::subtracts();
/// \`\`\`
pub fn subtracts() {}
#[test] #[should_panic] fn adds() { panic!() }
`,
    'tests/hard.rs':
      '#[test] fn divides() { assert_eq!(1, 2) }\n#[test] #[ignore = "later"] fn rounds() {}\n',
  },
  rspec: {
    'broken.rb': `require 'missing'`,
    'spec/sums_spec.rb': `RSpec.describe 'sums' do
  it('adds') {}
  it('divides') { expect(1).to eq 2 }
  xit('rounds') {}
  it('subtracts') {}
  it('overflows') { pending 'later'; raise }
end
`,
  },
  maven: {
    'pom.xml': pom(`${PARENT}<packaging>pom</packaging>
<modules><module>more</module><module>sums</module></modules>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build>`),
    'more/pom.xml': child('more'),
    'more/src/test/java/calc/MoreTest.java': MORE,
    'sums/pom.xml': child('sums'),
    'sums/src/test/java/calc/SumsTest.java': SUMS,
  },
  gradle: {
    'build.gradle': `apply plugin: 'java'
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
if (hasProperty('events')) test.testLogging.events 'passed', 'skipped', 'failed'
`,
    'src/test/java/calc/MoreTest.java': MORE,
    'src/test/java/calc/SumsTest.java': SUMS,
  },
  // The usual frameworks come from NuGet. This adapter needs only the SDK, whose runner and logger print the results.
  dotnet: {
    'Sums.cs': `using System;
using System.Collections.Generic;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
[FileExtension(".dll"), DefaultExecutorUri("executor://sums"), ExtensionUri("executor://sums")]
public class Sums : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext c, IFrameworkHandle handle) {
    foreach (var source in sources)
      foreach (var (name, outcome) in new[] { ("Adds", TestOutcome.Passed), ("Divides(by: 0)", TestOutcome.Failed),
          ("Rounds", TestOutcome.Skipped), ("Subtracts", TestOutcome.Passed) })
        handle.RecordResult(new TestResult(new TestCase("Sums." + name, new Uri("executor://sums"), source)) {
          Outcome = outcome, Duration = TimeSpan.FromTicks(name.Length % 2 * 12_000_000 + 10) });
  }
}
`,
    'Sums.csproj': `<Project Sdk="Microsoft.NET.Sdk">
<PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
<AssemblyName>Sums.TestAdapter</AssemblyName><IsTestProject>true</IsTestProject><NuGetAudit>false</NuGetAudit>
<GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
<ItemGroup><Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
<Reference Include="$(MSBuildToolsPath)/testhost.dll" /></ItemGroup>
</Project>`,
    'nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>',
  },
  bats: {
    'sums.bats': `@test "adds" { true; }
@test "divides" { false; }
@test "rounds" { skip later; }
@test "subtracts" { true; }
`,
  },
  perl: {
    't/sums.t': `use Test::More;
ok 1, 'adds';
ok 0, 'divides';
SKIP: { skip 'rounds', 1 }
subtest subtracts => sub { ok 1, 'small'; done_testing };
TODO: { local $TODO = 'later'; ok 0, 'overflows' }
done_testing;
`,
    'bail.t': `use Test::More;\nok 1, 'adds';\nBAIL_OUT 'no database';\n`,
  },
};
