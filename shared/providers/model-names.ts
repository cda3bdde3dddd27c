// Reads a model's name as vendors, gateways and clouds write it.

export interface ModelName {
  /** The name at the model's maker, in lower case, with the date of a snapshot. */
  snapshot: string;
  /** The same without a date. */
  model: string;
  isTuned: boolean;
  /** OpenRouter's way of serving it, such as `free`. */
  variant?: string;
  /** The area of a Bedrock inference profile, such as `eu` or `global`. */
  area?: string;
}

/** What places a model among its relatives: `claude-opus-4-5` is claude, 4, 5 and opus. */
export interface Lineage {
  family: string;
  major?: number;
  minor: number;
  words: string[];
}

const TUNED = /^ft:([^:]+).*|\.ft-.*/;
const VARIANT = /:(free|nitro|floor|online|thinking|extended|exacto|beta)$/;
const BEDROCK_MAKER = /^(?:([a-z-]+)\.)?(?:anthropic|openai|xai)\./;
const BEDROCK_REVISION = /-v\d+(:\w+){0,2}(?=$|@)/;

export const withoutDate = (name: string): string => name.replace(/[-@](20\d\d-?\d\d-?\d\d|default)$/, '');

export function readName(written: string): ModelName {
  const last = written.toLowerCase().slice(written.lastIndexOf('/') + 1);
  let name = last
    .replace(/\[1m]$/, '')
    .replace(VARIANT, '')
    .replace(TUNED, '$1');
  const area = BEDROCK_MAKER.exec(name)?.[1];
  // Azure leaves out the dot, as in gpt-35-turbo.
  name = name.replace(BEDROCK_MAKER, '').replace(/^gpt-([3-9])(\d)\b/, 'gpt-$1.$2');
  if (name.startsWith('claude-')) {
    name = name
      .replace(BEDROCK_REVISION, '')
      .replace('.', '-')
      .replace(/-(latest|0)$/, '')
      .replace(/^claude-([4-9](?:-\d)?)-([a-z]+)/, 'claude-$2-$1');
  }
  return {
    snapshot: name,
    model: withoutDate(name),
    isTuned: TUNED.test(last),
    variant: VARIANT.exec(last)?.[1],
    area,
  };
}

export function lineageOf(model: string): Lineage {
  const version = /(?<=^o|-[vkm]?)(\d{1,2})(?:[.-](\d{1,2}))?(?=$|-|o\b)/.exec(model);
  const [family = '', ...words] = model.replace(version?.[0] ?? '', '').match(/[a-z]+/g) ?? [];
  // Grok 4.20 came before 4.3.
  const minor = family === 'grok' ? version?.[2]?.[0] : version?.[2];
  return { family, major: version ? Number(version[1]) : undefined, minor: Number(minor ?? 0), words };
}

/** A name without a version, such as `gemini-flash-latest`, stands for the newest. */
export function isFrom({ major = Infinity, minor }: Lineage, fromMajor: number, fromMinor = 0): boolean {
  return major > fromMajor || (major === fromMajor && minor >= fromMinor);
}

export const newestFirst = (a: Lineage, b: Lineage): number =>
  (b.major ?? 0) - (a.major ?? 0) || b.minor - a.minor;

/** Models for speech, pictures and the like bear a family's name, and are nothing like its chat models. */
export const isForChat = (model: string): boolean =>
  !/audio|tts|image|realtime|live|transcribe|embed|search|computer-use|robotics|omni|banana|instruct/.test(
    model,
  );
