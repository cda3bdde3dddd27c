// What we know of each family of models and no registry records. The facts in model-facts.json refine it.
import type { Effort, ModelEntry } from './catalogue';
import { isFrom, type Lineage } from './model-names';

type Quirks = Omit<ModelEntry, 'name' | 'vendor' | 'contextWindow' | 'maxOutputTokens' | 'price' | 'hosts'>;

interface Vendor {
  /** The names of its own models. */
  names: RegExp;
  /** Given if it publishes weights, so that anyone may serve a model of the same name. */
  hosts?: readonly string[];
  /** `reasons` is undefined where no registry says. */
  quirks(model: Lineage, reasons: boolean | undefined): Quirks;
}

export const EFFORTS: readonly Effort[] = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const between = (least: Effort, most: Effort): Effort[] =>
  EFFORTS.slice(EFFORTS.indexOf(least), EFFORTS.indexOf(most) + 1);

const PLAIN: Quirks = {
  protocol: 'openai',
  images: false,
  efforts: [],
  sampling: 'always',
  reasonsByDefault: false,
};

function claude(model: Lineage): Quirks {
  const plain: Quirks = { ...PLAIN, protocol: 'anthropic', images: true };
  if (!isFrom(model, 3, 7)) return plain;
  const sampling = isFrom(model, 4, 7) ? 'never' : 'without-reasoning';
  if (!isFrom(model, 4, 6)) return { ...plain, thinking: 'budget', efforts: EFFORTS, sampling };
  const isLargest = model.words.some((word) => word === 'fable' || word === 'mythos');
  const isBound = isFrom(model, 5, isLargest ? 1 : 5);
  const levels: Effort[] = isFrom(model, 4, 7) ? between('low', 'max') : ['low', 'medium', 'high', 'max'];
  return {
    ...plain,
    thinking: 'adaptive',
    efforts: isLargest || isBound ? levels : ['none', ...levels],
    sampling,
    reasonsByDefault: isFrom(model, 5),
    ...(isBound && { bindsThinking: true }),
  };
}

function gpt(model: Lineage): Quirks {
  const { family, words } = model;
  const reasoning: Quirks = {
    protocol: 'openai-responses',
    images: isFrom(model, 3),
    efforts: between('low', 'high'),
    sampling: 'never',
    reasonsByDefault: true,
  };
  if (family === 'o') return reasoning;
  if (!isFrom(model, 5)) return PLAIN;
  if (words.includes('chat')) return isFrom(model, 5, 1) ? { ...reasoning, efforts: ['medium'] } : PLAIN;
  const hasExtraHigh = isFrom(model, 5, 2) || words.includes('max');
  return {
    ...reasoning,
    efforts: between('low', isFrom(model, 5, 6) ? 'max' : hasExtraHigh ? 'xhigh' : 'high'),
    sampling: isFrom(model, 5, 1) ? 'without-reasoning' : 'never',
  };
}

function gemini(model: Lineage): Quirks {
  const plain: Quirks = { ...PLAIN, protocol: 'gemini', images: true };
  if (!isFrom(model, 2, 5)) return plain;
  if (isFrom(model, 3)) {
    const sampling = isFrom(model, 3, 6) ? 'never' : 'always';
    return { ...plain, thinking: 'level', efforts: between('low', 'high'), sampling, reasonsByDefault: true };
  }
  return { ...plain, thinking: 'budget', efforts: EFFORTS, reasonsByDefault: !model.words.includes('lite') };
}

function deepseek(model: Lineage, reasons = false): Quirks {
  const isOlder = !isFrom(model, 4) || model.words.some((word) => /^(chat|coder|reasoner|r)$/.test(word));
  if (isOlder) return { ...PLAIN, reasonsByDefault: reasons };
  return {
    ...PLAIN,
    efforts: ['low', 'high', 'max'],
    sampling: 'without-reasoning',
    reasonsByDefault: true,
    echoesReasoning: true,
  };
}

function grok(model: Lineage, reasons = isFrom(model, 4) && !model.words.includes('non')): Quirks {
  const plain: Quirks = { ...PLAIN, images: isFrom(model, 4), reasonsByDefault: reasons };
  if (model.major === undefined || !isFrom(model, 4, 3)) return plain;
  if (!isFrom(model, 4, 5)) return { ...plain, efforts: ['none', ...between('low', 'high')] };
  return { ...plain, efforts: between('low', isFrom(model, 4, 6) ? 'xhigh' : 'high') };
}

function kimi(model: Lineage, reasons = isFrom(model, 2, 5) || model.words.includes('thinking')): Quirks {
  return reasons ? { ...PLAIN, sampling: 'never', reasonsByDefault: true, echoesReasoning: true } : PLAIN;
}

const usual = (_: Lineage, reasons = false): Quirks => ({ ...PLAIN, reasonsByDefault: reasons });

export const VENDORS: Record<string, Vendor> = {
  anthropic: { names: /^claude-/, quirks: claude },
  openai: { names: /^(gpt-\d|o\d+($|-))/, quirks: gpt },
  google: { names: /^gemini-/, quirks: gemini },
  xai: { names: /^grok-/, quirks: grok },
  deepseek: { names: /^deepseek-/, hosts: ['api.deepseek.com'], quirks: deepseek },
  mistral: {
    names: /^(mi|mini|magi|code|dev)stral-/,
    hosts: ['api.mistral.ai', 'codestral.mistral.ai'],
    quirks: () => PLAIN,
  },
  moonshot: { names: /^kimi-/, hosts: ['api.moonshot.ai'], quirks: kimi },
  zai: { names: /^glm-/, hosts: ['api.z.ai'], quirks: usual },
  minimax: { names: /^minimax-/, hosts: ['api.minimax.io'], quirks: usual },
};

/** What Bedrock asks for Claude in one area, as a multiple of the list price. */
export function surcharge(model: Lineage, area = 'global'): number {
  if (model.family !== 'claude' || area === 'global') return 1;
  if (area === 'us-gov') return 1.2;
  return isFrom(model, 4, 5) ? 1.1 : 1;
}

export const vendorOf = (model: string): [string, Vendor] | undefined =>
  Object.entries(VENDORS).find(([, { names }]) => names.test(model));
