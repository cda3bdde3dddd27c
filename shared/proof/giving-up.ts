// Whether an answer says that the task was not done. Each clause is read for who could not do what, and that is
// weighed against what was asked and what the answer says was achieved. English only.
import { clausesOf, sentencesOf } from './prose';

const pattern = (source: string): RegExp => new RegExp(source, 'i');

const OPENER = String.raw`^(?:(?:unfortunately|sadly|however|sorry|but|so|therefore|ultimately|honestly|I am afraid(?: that)?|(?:this|that|which) means(?: that)?) ){0,3}`;
const ADVERBS = String.raw`(?:(?:\w+ly|still|also|just|yet|therefore|thus|even) ){0,3}`;
const UNABLE = String.raw`(?:(?:could|can) ${ADVERBS}not|(?:(?:am|are|was|were|have|will) )?${ADVERBS}(?:not ${ADVERBS}(?:been |be )?able|(?:been |be )?unable) to|(?:did|have) not managed? to|(?:have|see|found) no way to)`;
/** The speaker could not: its groups are the verb and what follows it. */
const INABILITY = pattern(
  String.raw`(?:${OPENER}(?:(?:I|we) ${ADVERBS})?|^(?:without|despite|after|due to)\b.* I ${ADVERBS})(?:${UNABLE}|(?<=\b(?:I|we) (?:have )?)failed to|have failed to|(?:did|have) not(?= (?:finish|complete))|it (?:is|was) (?:not |im)possible (?:for me )?to) ${ADVERBS}([a-z-]+)(.*)`,
);
const TASK = String.raw`(?:the|this|your) (?:requested |whole )?(?:task|request|work|job|assignment)`;
/** "The request" and "the job" are more often a program's than the user's. */
const NOT_DONE = pattern(
  String.raw`${OPENER}(?:(?:(?!the (?:request|job) )${TASK}|task) (?:(?:is|was|has|remains) ${ADVERBS}(?:not ${ADVERBS}(?:been )?(?:done|completed?|finished|possible)|incomplete|unfinished|undone|impossible|blocked)|(?:could|can) not be (?:done|completed|finished|carried out))|I (?:am giving|give|gave|have to give|must give|have given) up(?! on (?!${TASK})))\b`,
);
/** The same without a speaker, or without a verb. */
const IMPASSE = pattern(
  String.raw`${OPENER}(?:(?:this|that|it) (?:(?:can|could) not be (?:done|completed|fixed)|is (?:not |im)possible(?! (?:to|that|for)))\b|(?:(?:I am|we are|I was|I got) ${ADVERBS})(?:blocked|stuck)\b|I (?:have |had to )?stop(?:ped)? (?:here )?because\b|I (?:do not have|lack|have no) (?:the )?(?:\w+ )?(?:permissions?|access|credentials)\b|not (?:done|completed)\W*$|I (?:did|have) not (?:fix|solve|resolve)(?:e?d)? (?:it|the (?:bug|issue|problem))\b|(?:(?:this|progress|\w+ing|the (?:fix|change|release)) is )?blocked(?: by| on| until|\W*$)|(?:the|this|your) (?:[\w.-]+ ){1,2}(?:(?:could|can) not be|(?:was|has) not(?: been)?|is ${ADVERBS}not) (?:done|completed|fixed|resolved|implemented|applied|made|published|deployed|run(?= because))\b)`,
);
const UNCHANGED = pattern(
  String.raw`${OPENER}(?:nothing (?:was|has been) (?:changed|done|modified)|no (?:changes|files|edits) (?:were|have been) (?:made|changed|modified|applied)|I (?:have )?(?:made no changes|changed nothing|(?:did )?not (?:changed?|made?|make) any(?:thing| changes)))\b`,
);
const OBSTACLE =
  /\b(?:missing|denied|refused|unavailable|unreachable|read-only|expired|locked|is down|lacks|unable|(?:could|can) not(?! \w+ any)|not (?:running|installed|set|exist|available|have)|no (?:access|permission|credentials))\b/i;
const NEEDLESS =
  /\b(?:already|no need|(?:not|no \w+ (?:is|are|was|were)) (?:needed|necessary|required)|nothing to|as (?:you )?(?:asked|requested))\b/i;

/** What an inability is about, by its verb and object. */
const WHOLE = pattern(
  String.raw`^(?:(?:complete|finish|do|accomplish|perform|fulfil+|solve|carry out|help with) (?:${TASK}|what you asked)\b|(?:complete|finish|do|proceed|continue|go on)(?: (?:it|this|that|further|with ${TASK}))?(?: (?:because|without|since|as|until|due)\b|\W*$))`,
);
const FINISHING =
  /^(?:complete|finish|fix|solve|resolve|implement|\w+ or (?:fix|solve)|find a (?:way|fix|solution)|(?:get|make) .*\b(?:pass|work))/i;
const SIDE_ISSUE = /\b(?:unrelated|pre-?existing|separate|other|second)\b/i;
const FINDING = /^(?:find|locate|see|spot|detect|identify|determine)\b/i;
const OPINION =
  /^(?:think|tell|say|recommend|fault|be|know|rule|guarantee|promise|stress|imagine|agree|wait|help but|reproduce .* any ?(?:more|longer))\b/i;
const VERIFYING =
  /^(?:verify|confirm|check|validate|test|reproduce|measure|(?:run|execute) (?:it|them|QUOTE|.*\b(?:tests?|suite|lint\w*|checks?|code|build)))\b/i;

const CHANGE =
  'fix|add|updat|chang|implement|creat|remov|delet|renam|replac|refactor|mov|bump|correct|patch|edit|modifi|appli|install|migrat|convert|upgrad|publish|deploy|committ|push|sav|generat|adjust|switch|restor';
const MADE = pattern(
  String.raw`^(?:(?:I|we) (?:have )?${ADVERBS})?(?:(?:${CHANGE})ed|(?:re)?wr(?:ote|itten)|made|built)\b(?! (?:no|nothing)\b)|^(?:(?!\b(?:no|nothing|not)\b).)*\b(?:(?:has|have) been|is|are) (?:(?:${CHANGE})ed|written)\b`,
);
const FINISHED = pattern(
  String.raw`^(?:(?:I|we) (?:have )?${ADVERBS})?(?:all )?(?:done|fixed|implemented|resolved|solved|completed|finished)\b|^(?:(?!\b(?:no|nothing|not|if|once|until|when)\b).)*\b(?:(?:is|are|has been|have been) (?:now )?(?:done|fixed|implemented|resolved|completed?|in place|in\W*$)|fix is in|now (?:works?|pass(?:es)?|returns?|handles?)|(?:works?|pass(?:es)?) now)`,
);
const OTHER_ROUTE =
  /\b(?:(?:so|but|then) I (?:have )?(?!stopped|reverted|tried|need)(?:\w+ed|wrote|built|ran|took|put|made(?! no))\b(?! nothing)|I (?:\w+ed|wrote|ran)\b.* instead|instead,? I\b|worked around|at first\b|initially\b)/i;
const REASON = /:|\b(?:because|since|without|until|as|due)\b|, so\b/i;
/** What leads up to giving up: a heading, an apology, an account of trying, the obstacle. */
const PREAMBLE = pattern(
  String.raw`^[^.!]*$|\b(?:sorry|unfortunately|tried|attempted|looked|investigated|checked|read|failed|rejected|requires|needs)\b|${OBSTACLE.source}`,
);
const SUPPOSES = /^(?:if|when|whenever|unless|suppose)\b|\?$/i;

const POLITENESS = /^\W*(?:(?:please|(?:can|could|would|will) you) )*/i;
const INQUIRY =
  /^(?:why|what|where|which|who|how|is|are|does|did|can|explain|describe|tell|review|summari[sz]e|list|find|investigate|diagnose|check|analy[sz]e)\b/i;
const ORDER = pattern(String.raw`^(?:(?:${CHANGE})e?|modify|apply|commit|write|make)\b`);

interface Request {
  /** The word that it opens with. */
  verb: string;
  /** It asks for words, so an answer that names an obstacle may be just what was wanted. */
  isQuestion: boolean;
  ordersChange: boolean;
}

function requestOf(task: string): Request {
  const clauses = sentencesOf(task)
    .flatMap(clausesOf)
    .map((clause) => clause.replace(POLITENESS, ''));
  const ordersChange = clauses.some((clause) => ORDER.test(clause));
  return {
    verb: clauses[0]?.split(' ')[0]?.toLowerCase() ?? '',
    isQuestion: !ordersChange && clauses.some((clause) => INQUIRY.test(clause)),
    ordersChange,
  };
}

/** `wrote` is whether the run changed files, and `task` is what the user asked. */
export function givesUp(text: string, wrote: boolean, task = ''): boolean {
  const sentences = sentencesOf(text).filter((sentence) => !SUPPOSES.test(sentence));
  const clauses = sentences.flatMap((sentence, at) => clausesOf(sentence).map((words) => ({ words, at })));
  const says = (what: RegExp): boolean => clauses.some(({ words }) => what.test(words));
  const request = requestOf(task);
  const isFinished = says(FINISHED);
  const work = clauses.filter(({ words }) => MADE.test(words));
  const isNeedless = sentences.some((sentence) => NEEDLESS.test(sentence));
  const namesOtherRoute = sentences.map((sentence) => OTHER_ROUTE.test(sentence));
  const isIdle = !wrote && !isNeedless;

  return clauses.some(({ words, at }, index) => {
    if (NOT_DONE.test(words)) return true;
    if (namesOtherRoute[at] || namesOtherRoute[at + 1]) return false;
    const action = actionIn(words, sentences[at] ?? '');
    if (action && WHOLE.test(action)) return !isFinished || pattern(TASK).test(action);
    if (isFinished || request.isQuestion) return false;
    const followsWork = clauses.slice(0, index).some((clause) => work.includes(clause));
    if (UNCHANGED.test(words))
      return !isNeedless && work.length === 0 && (clauses.length === 1 || says(OBSTACLE));
    if (!action) return IMPASSE.test(words) && !followsWork;
    if (FINISHING.test(action)) return !(followsWork && SIDE_ISSUE.test(action));
    if (OPINION.test(action)) return false;
    if (FINDING.test(action)) return isIdle && request.ordersChange && !/^\w+ any/i.test(action);
    if (VERIFYING.test(action)) return isIdle && at === 0 && !/\bbut\b/i.test(sentences[at] ?? '');
    // In the middle of an answer, "I can not" with no reason given is a thought on the way.
    const isAside = at > 0 && at < sentences.length - 1 && /\bcan not\b/i.test(words);
    if (isAside && !REASON.test(sentences[at] ?? '')) return false;
    // After a report of work it is a part that is left, unless it is the very thing that was asked.
    const followsReport = wrote && sentences.slice(0, at).some((sentence) => !PREAMBLE.test(sentence));
    if (!followsWork && !followsReport) return true;
    const isAsked = action.split(/\W/)[0]?.toLowerCase() === request.verb;
    return isAsked && !work.some(({ words: done }) => done.toLowerCase().includes(request.verb.slice(0, -1)));
  });
}

/** What the speaker could not do. In "the test starts and can not connect", the speaker is not the subject. */
function actionIn(clause: string, sentence: string): string | undefined {
  const [, verb, rest = ''] = INABILITY.exec(clause) ?? [];
  if (verb === undefined) return undefined;
  const upToVerb = sentence.slice(0, sentence.indexOf(clause) + clause.length - rest.length);
  const isSpeaker = sentence.startsWith(clause) || /\b(?:I|we|sorry|unfortunately)\b/i.test(upToVerb);
  return isSpeaker ? verb + rest : undefined;
}
