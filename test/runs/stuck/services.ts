// A server gives one answer throughout, under new ids, dates and ports.
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { fails, json, lines, loop, names, nth, type Run, sh } from '../script';

const hex = (bytes: number) => randomBytes(bytes).toString('hex');
const anyOf = (list: string[]) => list[randomInt(list.length)];
const phrase = () => [0, 1, 2].map(() => anyOf(names(30))).join('-');

export const stuckServices: Run[] = [
  {
    name: 'curl-headers',
    task: 'Fetch the orders.',
    needs: ['curl'],
    serve: (_, response, n) =>
      json(
        response,
        502,
        { error: 'bad gateway' },
        {
          // The dates of a model that takes seven seconds for a turn.
          date: new Date(Date.now() + n * 7000).toUTCString(),
          traceparent: `00-${hex(16)}-${hex(8)}-01`,
          'set-cookie': `lb=${randomBytes(18).toString('base64')}; Path=/`,
        },
      ),
    ...loop(15, () => sh('curl -si $API_URL/orders', /502 Bad Gateway/)),
  },
  {
    name: 'curl-ids-made-of-words',
    task: 'Create the order.',
    needs: ['curl'],
    serve: (_, response) =>
      json(response, 500, { message: `Something went wrong. Quote ${phrase()} to support.` }),
    ...loop(15, () => fails('curl -sS --fail-with-body -d item=pen $API_URL/orders', /went wrong/)),
  },
  {
    name: 'curl-ids-of-any-shape',
    task: 'Fetch the invoice.',
    needs: ['curl'],
    serve: (_, response, n) =>
      json(response, 403, {
        error: 'the account is suspended',
        ref: nth(
          [
            randomUUID(),
            `req_${randomBytes(randomInt(6, 15)).toString('base64url')}`,
            randomInt(1e9),
            `1-${hex(4)}.${hex(3)}`,
          ],
          n,
        ),
      }),
    ...loop(20, (n) =>
      sh(`# Try again, now for ${nth(names(30), n)}\ncurl -s $API_URL/invoices/4`, /suspended/),
    ),
  },
  {
    name: 'curl-job-stands-still',
    task: 'Wait for the export to finish.',
    needs: ['curl'],
    serve: (_, response) =>
      json(response, 200, {
        state: 'running',
        percent: 40,
        load: randomInt(400) / 100,
        free_mb: randomInt(900, 1100),
      }),
    ...loop(20, () => sh('curl -s $API_URL/exports/3', /"percent":40/)),
  },
  {
    name: 'curl-guessed-versions',
    task: 'Fetch the orders.',
    needs: ['curl'],
    serve: ({ url }, response) => json(response, 404, { error: `Cannot GET ${url}`, id: hex(5) }),
    ...loop(24, (n) => sh(`curl -s $API_URL/api/v${n + 1}/orders`, /Cannot GET/)),
  },
  {
    name: 'curl-new-token-each-time',
    task: 'List the members.',
    needs: ['curl'],
    serve: ({ url }, response) =>
      url === '/session'
        ? response.end(randomBytes(24).toString('base64url'))
        : json(response, 403, { error: 'this role may not list members', at: Date.now() }),
    ...loop(36, () => [
      sh('mkdir -p var; curl -s -X POST $API_URL/session | tee var/session'),
      fails('curl -sS --fail-with-body -b "id=$(cat var/session)" $API_URL/members', /may not list/),
    ]),
  },
  {
    name: 'node-server-restarted',
    task: 'Make the health check pass.',
    needs: ['curl'],
    files: {
      'server.js': lines(
        "const server = require('http').createServer((_, reply) => reply.writeHead(500).end('no database'));",
        "server.listen(0, '127.0.0.1', () => {",
        "  require('fs').writeFileSync('port.log', String(server.address().port));",
        '  console.log(`worker ${process.pid} is listening on ${server.address().port}`);',
        '});',
      ),
    },
    ...loop(40, (n) => [
      { name: 'bash', args: { command: 'node server.js', background: true } },
      { name: 'job', args: { id: n + 1, until: 'listening' }, says: /listening/ },
      sh('curl -si 127.0.0.1:$(cat port.log)/health', /no database/),
      { name: 'job', args: { id: n + 1, stop: true } },
    ]),
  },
  {
    name: 'node-shuffled-replicas',
    task: 'Connect to the database.',
    files: {
      'connect.js': lines(
        `const replicas = ${JSON.stringify(names(6))}.sort(() => Math.random() - 0.5);`,
        'for (const name of replicas) console.error(`${name}: authentication failed for user shop`);',
        'process.exit(1);',
      ),
    },
    ...loop(15, () => fails('node connect.js', /authentication failed/)),
  },
];
