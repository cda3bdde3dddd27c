// The net under report_blocker: answers that are no success, by their own words or by what the run saw.
// The words are read in English only, and narrowly, since a healthy run must not fail for a turn of phrase.
import { announcesAction } from '../guard/chanting';
import type { Facts } from './facts';
import { givesUp } from './giving-up';
import { sentencesOf } from './prose';
import type { Objection, Verifier } from './verifiers';

export { givesUp };

/** Of the tests as a whole: "the new tests pass" claims less. */
const TESTS_PASS =
  /(?:^|[,;:—-] ?|\b(?:all|the|and|now|every|that|so|but) )(?:(?:\d+(?:\/\d+)?|unit|existing|full|whole|entire) )*(?:tests?(?<!the test)|(?:test )?suite|specs|test cases):? (?:(?:now|all|are|is|still|have) )*(?:pass(?:es|ed|ing)?|green|succeed(?:ed)?)\b|\bpass(?:es|ing) all (?:the |\d+ )?tests\b|^(?:everything (?:is green|passes)|all green)\b/i;
const HEDGE =
  /\b(?:not|should|would|will|if|once|until|when|make|ensure|before|other|rest|whether|only|some|most)\b|\d of (?:the )?\d|\?$/i;
/** Failures that the answer owns up to, as opposed to those that it says it has fixed. */
const ADMISSION =
  /\b(?:still fail|(?:[1-9]\d*|one|two|three|some) (?:\w+ ){0,2}fail(?:s|ed)?\b|(?:are|is) failing|(?:failures?|tests?) remains?|remaining (?:\w+ )?fail|except\b|apart from|other than|pre-?existing|unrelated|(?:expected|known) fail|fails? as expected)/i;

export function saysTestsPass(text: string): boolean {
  const sentences = sentencesOf(text);
  const claim = sentences.findLastIndex((sentence) => TESTS_PASS.test(sentence) && !HEDGE.test(sentence));
  // "2 tests failed" before the claim tells how the work began.
  const admits = (sentence: string, index: number): boolean =>
    ADMISSION.test(index < claim ? sentence.replace(/\bfailed\b/gi, '') : sentence);
  return claim >= 0 && !sentences.some(admits);
}

const WAITS =
  /\bI will (?:report|let you know|wait|check (?:back|on)|update you|notify you|get back|follow up|continue)|\bI am (?:still |now )?waiting\b|^(?:still |now )?waiting (?:for|on)\b|^let me wait\b/i;

const waitsForJob = (text: string): boolean => sentencesOf(text).some((sentence) => WAITS.test(sentence));

export function claims(facts: () => Facts, hasJobs: () => boolean, isProven: () => boolean): Verifier {
  return {
    name: 'claims',
    appliesTo: ({ isMain, planning }) => isMain && !planning && !isProven(),
    verify({ text, wrote, watched }): Objection[] {
      const { task, isEveryWriteRefused, testFailure } = facts();
      if (isEveryWriteRefused && !wrote)
        return [{ what: 'Every write that the model tried was refused, and nothing changed', blocks: true }];
      if (givesUp(text, wrote, task))
        return [{ what: 'The answer says that the task was not done', blocks: true }];
      if (testFailure && saysTestsPass(text))
        return [
          {
            what: `The answer says that the tests pass, but ${testFailure.count ?? 'they'} failed when they last ran`,
            advice: 'Run them again, or say which still fail.',
          },
        ];
      if (watched) return [];
      if (hasJobs() && waitsForJob(text))
        return [
          {
            what: 'The answer waits for a job, which would be killed as the run ends',
            advice: 'Wait for it with the job tool, then answer.',
          },
        ];
      // An enforcing guard has caught this before. Under any other, it is still no answer.
      return announcesAction(text)
        ? [{ what: 'The answer only announces work', advice: 'Do it, then answer.' }]
        : [];
    },
  };
}
