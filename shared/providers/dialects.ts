// How open models spell a call. Tags are known by their shape, since each family has a namespace of its own.
import { isObject, parseJson } from '../protocol/json';

const { raw } = String;

/** As in `<｜DSML｜invoke>`, `<minimax:tool_call>` and `<ifm|arg_key>`. Servers also double the bars or use ASCII's. */
const NAMESPACE = raw`(?:[｜|]{1,2} ?\w{1,16} ?[｜|]{1,2} ?|\w{1,16}[:|])`;
/** MiniMax M3 puts this before every tag. */
const PREFIX = raw`\]<\]minimax\[>\[`;
const CALLS = raw`(?:tool|function)[_▁]calls?`;
const OF_CALLS = raw`(?:${CALLS}|tool[_▁]sep|tools_(?:pre|suf)fix|(?:START|END)_ACTION|action_(?:start|end)|python_(?:start|end))`;
/** A token of a model's vocabulary that stands around calls. */
const TOKEN = [
  raw`<[｜|][\w▁]{0,16}${OF_CALLS}[\w▁]{0,24}[｜|]?>`,
  raw`<${CALLS}\|>`,
  raw`<\/?${NAMESPACE}(?:${CALLS}|calls)>`,
  raw`(?<!\w)<\/?[a-z]{1,16}_${CALLS}>`,
  raw`<\|(?:open|close)\|>tools<\|sep\|>`,
  PREFIX,
].join('|');
/** The start of a message that gpt-oss addresses to a tool, with its tokens or after a server has stripped them. */
const RECIPIENT = raw`(?:(?:<\|start\|>assistant)?<\|channel\|>\w{1,16} to=|<\|start\|>assistant to=|(?:assistant)?(?:commentary|analysis) to=(?=functions\.)|\bto=(?=functions\.[\w.-]{1,64} ?<\|))`;

/** Marks a call wherever it stands, since prose has no use for it. */
export const SPECIAL = [
  TOKEN,
  RECIPIENT,
  raw`<\/?${NAMESPACE}(?:invoke|parameter)\b(?: name=|>)|<[｜|]{1,2}DSML[^<>]{0,40}>`,
  // GLM's first special token comes only after the tool's name.
  raw`(?:<tool_calls>\s*)?<tool_call>[\w.-]+\s*<(?:arg_key|tool_sep)>|<${NAMESPACE}?(?:arg|param)_key>`,
  raw`<\|(?:open\|>call tool=|call\|>|content_invoke\w{0,16}\|>)`,
].join('|');
/** Marks a call where one may begin. */
export const MARKER = raw`<tool_calls?>|<function_calls>|<function(?:=| name=)|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>|${SPECIAL}`;
/** What stands between calls and says nothing. */
export const WRAPPING = new RegExp(
  raw`^(?:[\s,;]|<\/?${CALLS}>|\[TOOL_CALLS\]|${TOKEN}|<\|close\|>message<\|sep\|>|<\|tool_response>|<[｜|](?:python_tag|plugin|call|eo[mt](?:_id)?|(?:im_)?end[\w▁]*)[｜|]>)*`,
);

const NAME = raw`(?<name>[\w.-]+)`;
const SEPARATOR = raw`<[｜|]?tool[_▁](?:sep|call_argument_begin)[｜|]?>`;

/** What comes before a call's arguments where those are JSON, and what must come after them. */
export const JSON_FORMS: [before: RegExp, after: RegExp][] = [
  // DeepSeek V3 and R1
  [new RegExp(raw`^function${SEPARATOR}${NAME}\s*\x60{3}(?:json)?\s*`), /^\s*```/],
  // DeepSeek V3.1 and Kimi K2
  [new RegExp(raw`^(?:function${SEPARATOR}|functions\.)?${NAME}(?::\d+)?(?:\s*${SEPARATOR})?\s*(?=\{)`), /^/],
  // gpt-oss
  [new RegExp(raw`^${RECIPIENT}(?:functions\.)?${NAME}(?![\w.-])(?:<\|\w+\|>|[\w\s]){0,60}(?=\{)`), /^/],
  // Mistral
  [new RegExp(raw`^${NAME}(?:\[CALL_ID\]\w+)?\[ARGS\]\s*(?=\{)`), /^/],
  [new RegExp(raw`^${NAME}\(\s*(?=\{)`), /^\s*\)/],
];

/** Whole calls whose arguments are tagged one by one, in `body`. */
export const TAGGED_FORMS = [
  // Qwen, DSML, MiniMax and Step
  raw`(?:function${SEPARATOR})?<(?<space>${NAMESPACE}?)(?<tag>function|invoke)(?:=| name=)"?${NAME}"?\s*(?:\/>|>(?<body>[^]*?)(?:(?:${PREFIX})?<\/\k<space>\k<tag>>|(?<open>$)))`,
  // Kimi K3
  raw`<\|open\|>call tool="${NAME}"[^<]*<\|sep\|>(?<body>[^]*?)<\|close\|>call<\|sep\|>`,
  // GLM and Hunyuan
  raw`${NAME}\s*(?:${SEPARATOR}\s*)?(?<body><${NAMESPACE}?(?:arg|param)_key>[^]*?_value>)?\s*<\/(?:${NAMESPACE}|\w+_)?tool_call>`,
].map((form) => new RegExp(`^${form}`));

/** One argument of a tagged call. A value in `padded` has a line break on each side that is no part of it. */
export const PARAMETERS = [
  raw`<(?<tag>param(?:eter)?)(?:=| name=)"?(?<key>[\w.$-]+)"?[^<>]*>(?:<!\[CDATA\[(?<value>[^]*?)\]\]>|\n?(?<padded>[^]*?)\n?)<\/\k<tag>>`,
  raw`<(?<space>${NAMESPACE})parameter name="(?<key>[^"]+)"(?: string="(?<type>\w+)")?\s*>(?<value>[^]*?)<\/\k<space>parameter>`,
  raw`<\|open\|>argument key="(?<key>[^"]+)"(?: type="(?<type>\w+)")?<\|sep\|>(?<value>[^]*?)<\|close\|>argument<\|sep\|>`,
  raw`<(?<tag>${NAMESPACE}?(?:arg|param))_key>(?<key>[^<]+)<\/\k<tag>_key>\s*<\k<tag>_value>(?<value>[^]*?)<\/\k<tag>_value>`,
  raw`${PREFIX}<(?<key>[\w.-]+)>(?<value>(?:(?!${PREFIX})[^])*)${PREFIX}<\/\k<key>>`,
].map((form) => new RegExp(raw`${form}\s*`, 'gy'));

const GEMMA_CALL = /^call:([\w.-]+)(\{[^]*?\})\s*(?:<tool_call\|>|<end_function_call>|$)/;
const GEMMA_PART = /(<\|"\|>|<escape>)([^]*?)\1|"(?:[^"\\]|\\.)*"|(?<=[{,]\s{0,8})([\w$.-]+)(?=\s*:)/g;

/** Gemma writes JSON with bare keys, and with a token for a quotation mark. */
export function gemmaCall(text: string): { name: string; input: object; length: number } | undefined {
  const [whole = '', name = '', body = ''] = GEMMA_CALL.exec(text) ?? [];
  const input = parseJson(
    body.replace(GEMMA_PART, (part, _quote, value?: string, key?: string) =>
      (value ?? key) === undefined ? part : JSON.stringify(value ?? key),
    ),
  );
  return isObject(input) ? { name, input, length: whole.length } : undefined;
}
