// The differences between Headway's requests and those of the real clients, one to a line.
import { diffArrays } from 'diff';
import { FILES, PLANTED, type Recorded } from './case';
import type { Misfit } from './declared';
import { childrenOf, type Field, fieldsOf, isObject, kindOf } from './fields';

export interface Witness {
  name: string;
  requests: Recorded[];
}

export interface Declared {
  body: (field: Field) => Misfit[];
  headers: Record<string, (field: Field) => Misfit[]>;
}

/** What HTTP itself needs, and what names the client or its run. No API reads a request by them. */
const INCIDENTAL =
  /^(host|connection|content-length|transfer-encoding|accept(-.*)?|sec-fetch-mode|user-agent|x-stainless-.*|x-goog-api-client)$/;

const shown = (value: unknown) =>
  isObject(value) ? `an ${kindOf(value)}` : JSON.stringify(value).slice(0, 80);

function urls(ours: Recorded, { name, requests }: Witness): string[] {
  const { url } = requests.at(-1);
  return ours.url === url ? [] : [`url: we ask ${ours.url}, ${name} asks ${url}`];
}

function headers(ours: Recorded, witnesses: Witness[], declared: Declared['headers']): string[] {
  const itemsOf = (request: Recorded) =>
    Object.entries(request.headers)
      .filter(([name]) => !INCIDENTAL.test(name))
      .flatMap(([name, list]) => list.split(',').map((item) => `${name}: ${item.trim()}`));
  const theirs = witnesses.map(({ requests }) => requests.flatMap(itemsOf));
  const isDeclared = (item: string) => {
    const [path, value] = item.split(': ');
    return declared[path]?.({ path, value }).length === 0;
  };
  const sent = itemsOf(ours);
  const [{ name: first }] = witnesses;
  const alsoBy = (item: string) => witnesses.find((_, at) => theirs[at].includes(item))?.name;
  return [
    ...sent
      .filter((it) => !theirs[0].includes(it) && !isDeclared(it))
      .map((it) => `header: only we ${alsoBy(it) ? `and ${alsoBy(it)} ` : ''}send ${it}`),
    ...theirs[0].filter((it) => !sent.includes(it)).map((it) => `header: only ${first} sends ${it}`),
  ];
}

function fields(ours: Recorded, witnesses: Witness[], declared: Declared['body']): string[] {
  const theirs = witnesses.flatMap(({ requests }) =>
    requests.flatMap(({ body }) => fieldsOf({ path: '', value: body })),
  );
  const isSent = (field: Field, isSame: (value: unknown) => boolean) =>
    theirs.some(({ path, value }) => path === field.path && isSame(value));
  // Where the types rule a word out, only that very word from a real client excuses it.
  const unknown = ({ problem, ...misfit }: Misfit) =>
    fieldsOf(misfit).filter((field) => {
      const kind = kindOf(field.value);
      const mustEqual =
        problem === 'is declared otherwise' && field.path === misfit.path && kind === 'string';
      return !isSent(field, (value) => (mustEqual ? value === field.value : kindOf(value) === kind));
    });
  return declared({ path: '', value: ours.body }).flatMap((misfit) => {
    if (misfit.problem === 'is required') return [`field: ${misfit.path} is required, and we leave it out`];
    const [first] = unknown(misfit);
    return first
      ? [`field: ${first.path} ${misfit.problem}, and no client sends ${shown(first.value)} there`]
      : [];
  });
}

/** The names of what a field holds of the first reply, or of the results. */
function marksIn(value: unknown): string[] {
  const planted = Object.entries(PLANTED).flatMap(([kind, texts]) => [
    ...texts.flatMap((text, at) => (value === text ? [`${kind} ${at + 1}`] : [])),
    ...(texts.length > 1 && value === texts.join('') ? [`each ${kind}, joined`] : []),
  ]);
  // Every agent words its arguments and results in its own way.
  const json = JSON.stringify(value);
  const ofFiles = Object.entries(FILES).flatMap(([file, content], at) =>
    json.includes(content) ? [`result ${at + 1}`] : json.includes(file) ? [`arguments ${at + 1}`] : [],
  );
  return [...planted, ...ofFiles.map((mark) => `${mark} (${kindOf(value)})`)];
}

/** Where each of those stands in a request, in order, and where a new message begins. */
function returned(body: object): string[] {
  const marked = childrenOf({ path: '', value: body })
    .flatMap(childrenOf)
    .map((message) =>
      fieldsOf(message)
        .filter((field) => childrenOf(field).length === 0)
        // A text may be given bare or as a block.
        .flatMap(({ path, value }) =>
          marksIn(value).map((mark) => `${mark} at ${path.replace(/\[\w*text\]\.text$/, '')}`),
        ),
    );
  // An agent may list the workspace's files before the reply.
  const reply = marked.findIndex((marks) => marks.some((mark) => !mark.startsWith('arguments')));
  return marked.slice(reply).flatMap((marks) => (marks.length > 0 ? ['a new message', ...marks] : []));
}

function turn(ours: Recorded, { name, requests }: Witness): string[] {
  const [sent, theirs] = [ours, requests.at(-1)].map(({ body }) => returned(body));
  if (!theirs.some((it) => it.startsWith('result'))) return [`turn: ${name} returned no result to compare`];
  return diffArrays(sent, theirs).flatMap(({ added, removed, value }) =>
    added || removed
      ? value.map(
          (it) => `turn: ${added ? `${name} has, and we lack,` : `we have, and ${name} lacks,`} ${it}`,
        )
      : [],
  );
}

export function differences(ours: Recorded[], witnesses: Witness[], declared: Declared): string[] {
  const found = [
    ...ours.flatMap((request) => [
      ...witnesses.flatMap((witness) => urls(request, witness)),
      ...headers(request, witnesses, declared.headers),
      ...fields(request, witnesses, declared.body),
    ]),
    ...witnesses.flatMap((witness) => turn(ours.at(-1), witness)),
  ];
  return [...new Set(found)];
}
