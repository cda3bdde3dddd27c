// A reply that says the same thing over and over, caught while it streams.

/** The longest stretch whose repetition is noticed, and how much text passes between two looks. */
const MAX_PERIOD = 1500;
const LOOK_EVERY = 250;
const PROBE = 40;
const MIN_REPEATS = 6;
/** How much must repeat. Tables, dividers and generated code really do repeat, so they get far more room. */
const PROSE_SPAN = 1200;
const DATA_SPAN = 24_000;

const isProse = (unit: string): boolean =>
  !/[|{};=]/.test(unit) && unit.replace(/[\p{L}\s]/gu, '').length < unit.length * 0.2 && /\p{L}/u.test(unit);

/** The shortest unit of which the end of `text` is a long run, and where that run starts. */
function chantIn(text: string, inCode: boolean): { period: number; start: number } | undefined {
  const probe = text.slice(-PROBE);
  const end = text.length - PROBE;
  for (
    let at = text.lastIndexOf(probe, end - 1), tries = 0;
    at > 0 && end - at <= MAX_PERIOD && tries < 20;
    at = text.lastIndexOf(probe, at - 1), tries++
  ) {
    const period = end - at;
    let start = at;
    while (start > 0 && text.charCodeAt(start - 1) === text.charCodeAt(start - 1 + period)) start--;
    const span = !inCode && isProse(text.slice(-period)) ? PROSE_SPAN : DATA_SPAN;
    if (text.length - start >= Math.max(span, period * MIN_REPEATS)) return { period, start };
  }
  return undefined;
}

/** A few sentences in no fixed order: over this much text, each comes this often on average. */
const SHUFFLE_SPAN = 4000;
const SHUFFLE_REPEATS = 10;

/** Where the last stretch of `text` starts, if it is the same few sentences again and again. */
function shuffleIn(text: string): number | undefined {
  const tail = text.slice(-SHUFFLE_SPAN);
  if (tail.length < SHUFFLE_SPAN || !isProse(tail)) return undefined;
  const sentences = tail.split(/(?<=[.!?。])\s*/);
  const isChant = sentences.length >= SHUFFLE_REPEATS * new Set(sentences).size;
  return isChant ? text.length - SHUFFLE_SPAN : undefined;
}

const endsInCode = (text: string): boolean => (text.match(/^ *```/gm)?.length ?? 0) % 2 === 1;

/** Listens to one stream of text or reasoning. */
export class ChantWatch {
  private tail = '';
  private unseen = 0;
  /** Whether the text that has left `tail` ended inside a code fence. */
  private beganInCode = false;

  /** Answers true once the text has become a chant. */
  hears(delta: string): boolean {
    this.tail += delta;
    this.unseen += delta.length;
    if (this.unseen < LOOK_EVERY) return false;
    this.unseen = 0;
    if (this.tail.length > 2 * DATA_SPAN) {
      const cut = this.tail.length - DATA_SPAN - MAX_PERIOD;
      this.beganInCode = this.beganInCode !== endsInCode(this.tail.slice(0, cut));
      this.tail = this.tail.slice(cut);
    }
    const inCode = this.beganInCode !== endsInCode(this.tail);
    return (chantIn(this.tail, inCode) ?? (inCode ? undefined : shuffleIn(this.tail))) !== undefined;
  }
}

/** The text up to the end of the chant's first round. */
export function withoutChant(text: string): string {
  const chant = chantIn(text, false);
  const end = chant ? chant.start + chant.period : shuffleIn(text);
  return end === undefined ? text : `${text.slice(0, end)}…`;
}

const VERBS =
  'check|run|read|look|edit|fix|update|create|write|search|start|try|open|examine|inspect|add|implement|apply|make|test|verify|modify|find|change|install|explore|investigate|begin|review|analy[sz]e|dig|debug|proceed|get started|work on|(?:take|have) a (?:\\w+ )?look';
/** After "let me" any verb announces work, but for those with which one closes an answer. */
const NO_CLOSING = String.raw`(?!know|summari[sz]e|recap|explain|clarify|be\b|say|hope|call|leave|keep)\w+`;
const ANNOUNCEMENT = new RegExp(
  String.raw`(?:^|[.!\n—] *)(?:(?:ok|okay|now|next|first|so|sure|alright|great|got it|to start),? )*(?:(?:I(?:['’]ll| will|['’]m (?:now )?going to| am (?:now )?going to)|let['’]s|let us) (?:now |first |next |quickly |go ahead and )?(?:${VERBS})|let me ${NO_CLOSING})\b(?:[^.!?\n]|\.(?=\S))*[.:…]*$`,
  'i',
);
/** With one of these it is an offer or a plan for later, which is a fair way to end. */
const CONDITION = /\b(?:if|once|when|after|unless|later|next time|tomorrow)\b/i;

const PLEASANTRY =
  /\s+(?:(?:just a|one|give me a) (?:moment|second)|hold on|please wait|stand by)(?:,? please)?\W*$/i;

/** Whether a reply without calls ends by saying what it is about to do. */
export function announcesAction(text: string): boolean {
  const end = text.trimEnd().slice(-400).replaceAll('*', '').replace(PLEASANTRY, '');
  const [sentence] = ANNOUNCEMENT.exec(end) ?? [];
  return sentence !== undefined && !CONDITION.test(sentence);
}
