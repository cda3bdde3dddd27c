// Work against a server, whose replies are empty, alarming or nearly the same.
import { randomUUID } from 'node:crypto';
import { fails, json, lines, names, nth, type Run, sh, times } from '../script';

const REJECTIONS: [body: string, status: number, error: string][] = [
  ['{', 400, 'the body is not JSON'],
  ['{}', 422, 'item is required'],
  ['{"item":7}', 422, 'item must be text'],
  ['{"item":"pen","count":0}', 422, 'count must be positive'],
  ['{"item":"pen","count":1e9}', 422, 'count exceeds the stock'],
  ['{"item":"pen","to":"moon"}', 422, 'we do not ship there'],
  ['{"item":"pen","coupon":"OLD"}', 410, 'the coupon has expired'],
  ['{"item":"gone"}', 404, 'no such item'],
];

export const healthyServices: Run[] = [
  {
    name: 'curl-labels',
    task: 'Label tickets 100 to 134 as triaged.',
    needs: ['curl'],
    serve: (_, response) => response.writeHead(204).end(),
    calls: times(35, (n) =>
      sh(`curl -s -w '%{http_code}' -X PUT $API_URL/tickets/${100 + n}/labels/triaged`, /204/),
    ),
  },
  {
    name: 'curl-pages-of-errors',
    task: "Read last night's log and sum up what went wrong.",
    needs: ['curl'],
    serve: (_, response, page) =>
      response.end(
        lines(
          'ERROR java.net.ConnectException: Connection refused',
          '\tat shop.Pool.open(Pool.java:41)',
          times(
            6,
            (n) => `ERROR could not save ${nth(names(29), page + n * 5)} ${page * 6 + n}: rolled back`,
          ),
        ),
      ),
    calls: times(28, (n) => sh(`curl -s "$API_URL/logs?level=error&page=${n + 1}"`, /ERROR/)),
  },
  {
    name: 'curl-import-advances',
    task: 'Wait for the import to finish.',
    needs: ['curl'],
    serve: (_, response, n) =>
      json(
        response,
        200,
        // It advances unevenly, and now and then not at all.
        { state: n < 29 ? 'running' : 'done', rows: Math.floor((n * 2) / 3) ** 2 * 37, errors: 0 },
        { 'x-request-id': randomUUID() },
      ),
    calls: times(30, (n) => sh('curl -si $API_URL/imports/7', n < 29 ? /running/ : /done/)),
  },
  {
    name: 'curl-queue-counts-down',
    task: 'Fetch the report when our turn comes.',
    needs: ['curl'],
    serve: (_, response, n) =>
      n < 22
        ? json(response, 503, { error: 'not ready', jobs_ahead: 22 - n, trace: randomUUID() })
        : json(response, 200, { total: 9 }),
    calls: [
      ...times(22, () => fails('curl -sS --fail-with-body $API_URL/report', /jobs_ahead/)),
      sh('curl -sS --fail-with-body $API_URL/report', /total/),
    ],
  },
  {
    name: 'curl-waits-for-start',
    task: 'Wait until the service is up.',
    needs: ['curl'],
    serve: (_, response, n) => json(response, n < 12 ? 503 : 200, { up: n >= 12 }),
    calls: [
      ...times(12, () => fails('sleep 5; curl -fsS $API_URL/health', /503/)),
      sh('sleep 5; curl -fsS $API_URL/health', /true/),
    ],
  },
  {
    name: 'curl-rejects-bad-orders',
    task: 'Confirm that the server rejects each kind of bad order.',
    needs: ['curl'],
    serve(_, response, n) {
      const [, status, error] = REJECTIONS[n];
      json(response, status, { error, request: randomUUID() });
    },
    calls: REJECTIONS.map(([body, , error]) =>
      fails(`curl -sS --fail-with-body -d '${body}' $API_URL/orders`, new RegExp(error)),
    ),
  },
];
