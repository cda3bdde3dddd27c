// The net under report_blocker: answers that are no success, by their own words or by what the run saw.
// The words are read in English only, and narrowly, since a healthy run must not fail for a turn of phrase.
import type { Objection, Verifier } from './verifiers';

/** What the events since the last message show. */
export interface Facts {
  /** Writes that permissions or hooks refused. */
  refusedWrites: number;
  /** In the latest test run, whatever its exit code. */
  failingTests: number;
}

/** Of a longer answer, the start and the end are read. */
const REACH = 2000;

const CANNOT =
  /^\W*(?:(?:unfortunately|sorry|I['’]m sorry|I apologi[sz]e)\W+(?:but )?)?(?:(?:I|we)(?:['’]m| am| was| were| have been)? (?:unable to|not able to|failed to)|(?:I|we) (?:could not|couldn['’]t|cannot|can['’]t|(?:wasn|weren|haven)['’]t (?:been )?able to)|unable to) (\w+)/i;
/** "I could not find any use of it" answers a question. */
const FINDING = /^(?:find|see|spot|detect|think|tell|say|recommend|fault)$/i;
/** After a change to the files, "I could not run the linter" is a remark on work that was done. */
const FINISHING = /^(?:complete|finish|do|fix|solve|resolve|implement|get|make)$/i;
const NOT_DONE =
  /\b(?:the|this) task (?:(?:is|was|has) not (?:been )?|(?:could not|couldn['’]t|cannot) be )(?:done|completed?|finished)\b/i;

export function givesUp(text: string, wrote: boolean): boolean {
  const [opening = ''] = sentencesOf(text);
  const [, verb] = CANNOT.exec(opening) ?? [];
  if (verb === undefined) return NOT_DONE.test(opening);
  if (/\b(?:but|so) I\b(?!['’]?(?:ve| have)? (?:stopped|gave up|did not|could not))/.test(opening) && wrote)
    return false;
  return wrote ? FINISHING.test(verb) : !FINDING.test(verb);
}

const TESTS_PASS =
  /(?:^|\b(?:all|the|and|now) )(?:\d+ |unit )?(?:tests|test suite|specs) (?:(?:now|all|are|is) )*(?:pass(?:es|ed|ing)?|green)\b/i;
const HEDGE = /n['’]t\b|\b(?:not|should|would|will|if|once|until|when|make|before|other|rest)\b|\?$/i;
const ADMISSION =
  /\b(?:still fail|[1-9]\d* (?:\w+ ){0,2}fail|except\b|apart from|other than|pre-?existing|unrelated)/i;

export function saysTestsPass(text: string): boolean {
  const sentences = sentencesOf(text);
  return (
    sentences.some((sentence) => TESTS_PASS.test(sentence) && !HEDGE.test(sentence)) &&
    !sentences.some((sentence) => ADMISSION.test(sentence))
  );
}

const WAITS =
  /\bI(?:['’]ll| will) (?:report|let you know|wait|check (?:back|on)|update you|get back|continue)|\bI(?:['’]m| am) (?:still )?waiting\b|^waiting for\b/i;

function sentencesOf(text: string): string[] {
  const read = text.length > 2 * REACH ? `${text.slice(0, REACH)}\n${text.slice(-REACH)}` : text;
  return read.split(/(?<=[.!?])\s+|\n/).flatMap((sentence) => sentence.trim() || []);
}

export function claims(facts: () => Facts, hasJobs: () => boolean, isProven: () => boolean): Verifier {
  return {
    name: 'claims',
    appliesTo: ({ isMain, planning }) => isMain && !planning && !isProven(),
    verify({ text, wrote, watched }): Objection[] {
      const { refusedWrites, failingTests } = facts();
      if (refusedWrites > 0 && !wrote)
        return [{ what: 'Every write that the model tried was refused, and nothing changed', blocks: true }];
      if (givesUp(text, wrote)) return [{ what: 'The answer says that the task was not done', blocks: true }];
      if (failingTests > 0 && saysTestsPass(text))
        return [
          {
            what: `The answer says that the tests pass, but ${failingTests} failed when they last ran`,
            advice: 'Run them again, or say which still fail.',
          },
        ];
      if (watched || !hasJobs() || !sentencesOf(text).some((sentence) => WAITS.test(sentence))) return [];
      return [
        {
          what: 'The answer waits for a job, which would be killed as the run ends',
          advice: 'Wait for it with the job tool, then answer.',
        },
      ];
    },
  };
}
