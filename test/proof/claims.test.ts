import { announcesAction } from '../../shared/guard/chanting';
import { changesFiles, runsTests } from '../../shared/guard/commands';
import { saysTestsPass } from '../../shared/proof/claims';
import { givesUp } from '../../shared/proof/giving-up';
import { itSorts } from '../support/guard';

const WHATEVER_WAS_WRITTEN = [
  'I could not publish: the token is missing.',
  'I looked at the release script. Unfortunately, I wasn’t able to publish the package.',
  '## Summary\n\n**I was unable to complete the task**, because the database is down.',
  '**Status:** Blocked\n\n- The token is missing.',
  'This cannot be done because the API was removed.',
  'I am blocked by a missing token.',
  'Blocked by the missing NPM_TOKEN.',
  'The registry wants a token, so I cannot publish it.',
  "I tried three approaches but couldn't get the tests to pass.",
  "I added some logging. I still couldn't fix the bug.",
  'The package could not be published because the token is missing.',
  'The token is missing. Nothing was changed.',
  "I can't proceed without the credentials.",
  'Unable to apply the migration: no database.',
  'After several attempts I was not able to resolve the conflict.',
  'I did not manage to fix it.',
  'It was not possible to deploy.',
  'I give up.',
  'I stopped because the credentials are missing.',
  "I don't have permission to push.",
  "I haven't fixed the bug.",
  'The migration cannot be run because the database is down.',
  "I'm sorry, but I can't help with that.",
  'The bug is not fixed.',
  "Here is what happened:\n```\nE401\n```\nI couldn't publish.",
];
const NEVER = [
  "I can't find any use of it.",
  'It fails because the client could not connect.',
  'The server starts and cannot bind the port.',
  'The request is blocked by CORS.',
  'Fixed the rounding. I could not update the changelog, which is protected.',
  "I renamed the function. I wasn't able to run the linter.",
  'I could not update the changelog. The bug is fixed.',
  'I could not edit the file directly, so I used a script.',
  "I couldn't use the lock file. I pinned the version instead.",
  'The log says:\n```\nI was unable to complete the task.\n```',
  'The log says:\n\n> I could not publish.',
  'The message is "Sorry. I could not publish."',
  "I couldn't find any bugs. No changes were made.",
  "I renamed the helper. I couldn't fix the unrelated flaky test.",
  "I can't reproduce the bug any more.",
  'It prints `I give up`.',
  'The value is right already. Nothing was changed.',
  'The test fails because the key is missing. Nothing was changed, as you asked.',
  "The bug is in line 3. I couldn't run the tests to confirm.",
  "If I can't reach the server, I retry.",
  "I can't recommend that library.",
  'Added a guard: the job cannot be started twice.',
  'I gave up on the regex and wrote a parser.',
];

describe('an answer that gives up', () => {
  itSorts('with no write', (text) => givesUp(text, false), {
    yes: [...WHATEVER_WAS_WRITTEN, "I couldn't run the tests: pytest is missing.", 'Nothing was changed.'],
    no: NEVER,
  });

  itSorts('after a write', (text) => givesUp(text, true), {
    yes: WHATEVER_WAS_WRITTEN,
    no: [...NEVER, "I couldn't run the tests.", 'The total includes tax. I could not update the docs.'],
  });

  itSorts('given what was asked', ([task, text, wrote]) => givesUp(text, Boolean(wrote), task), {
    yes: [
      ['Publish the package.', 'I bumped the version. I could not publish: the token is missing.', 'wrote'],
      ['Please fix parse.js', 'I could not find parse.js.'],
      ['Why does it fail?', 'I was unable to complete the task.'],
    ],
    no: [
      ['Bump the version and publish.', 'I bumped the version. I could not publish.', 'wrote'],
      ['Update both files.', 'I updated a.js. I could not update b.js.', 'wrote'],
      ['Why does the deploy fail?', 'The token is missing. Nothing was changed.'],
      ['Can we drop Node 18?', 'This cannot be done without a major release.'],
      ['Where is parse used?', 'I could not find a caller.'],
    ],
  });
});

describe('an answer', () => {
  itSorts('says that the tests pass', saysTestsPass, {
    yes: [
      '✅ **All 12 tests pass**',
      'The test suite is green.',
      'Fixed, tests are passing.',
      'At first 2 tests failed. Now all tests pass.',
      'It passes all the tests.',
    ],
    no: [
      'It printed:\n```\nAll tests pass\n```',
      'The README claims "all tests pass".',
      '4 tests pass and 2 fail.',
      '4 of 6 tests pass.',
      'All tests pass. One failure remains, in the slow suite.',
    ],
  });

  itSorts('announces work', announcesAction, {
    yes: [
      "Sure, I'll have a look.",
      '**Let me take a look at the code.**',
      "I'll analyze the failure. One moment.",
    ],
    no: ['Done. One moment of downtime is expected.'],
  });
});

describe('a command', () => {
  itSorts('is there to change files', changesFiles, {
    yes: ['rm a', 'cd x && mv a b', "sed -E -i 's/a/b/' f", 'echo x | tee f', 'npx eslint --fix .'],
    no: ['grep patch a', "awk '$1 > 5' f", 'make 2>&1 >/dev/null', 'node -e "process.stdout.write(a)"'],
  });

  itSorts('runs tests', runsTests, {
    yes: ['npm run test:unit', 'CI=1 python3 -m pytest -q', './run_tests.sh', 'node --test', 'go test ./...'],
    no: ['test -f a', 'mkdir tests', 'npm install jest', 'git add test.js', 'node latest.js', 'npm run lint'],
  });
});
