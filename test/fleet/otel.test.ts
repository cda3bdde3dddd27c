import assert from 'node:assert/strict';
import { Exporter } from '../../headless/sinks/otel-exporter';
import { otelSettings } from '../../headless/sinks/otel-settings';
import { startCollector } from './collector';
import { play, RUNS } from './endings';

const valuesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** So that a busy machine does not pass for a silent collector. */
const PATIENT = { OTEL_EXPORTER_OTLP_TIMEOUT: '30000' };

function settingsFor(env) {
  const warnings: string[] = [];
  return { settings: otelSettings({ env, warn: (text) => warnings.push(text) } as never), warnings };
}

describe('OpenTelemetry', () => {
  let collector;
  afterEach(() => collector?.close());

  async function traced(name, env = {}, statuses = [200]) {
    collector = await startCollector(statuses);
    const run = await play(name, [], { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...PATIENT, ...env });
    return { ...run, spans: collector.spans() };
  }

  for (const name of ['stuck', 'malformed', 'provider', 'interrupted'])
    it(`sends one whole trace, without content: ${name}`, async () => {
      const { spans } = await traced(name);
      const roots = spans.filter((span) => !spans.some(({ spanId }) => spanId === span.parentSpanId));
      const { ending } = RUNS[name];
      assert.deepEqual(
        roots.map((root) => valuesOf(root)['headway.ending']),
        [ending],
      );
      assert.deepEqual(roots[0].status, ending === 'success' ? {} : { code: 2, message: ending });
      assert.doesNotMatch(JSON.stringify(collector.requests), /PRIVATE/);
      if (name === 'stuck') assert.equal(valuesOf(roots[0].events[0])['headway.guard.action'], 'remind');
    });

  it('nests a subagent, follows the standard variables, and sends content when asked', async () => {
    const [trace, parent] = ['ab'.repeat(16), 'cd'.repeat(8)];
    const { spans } = await traced('subagent', {
      TRACEPARENT: `00-${trace}-${parent}-01`,
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20YQ==, ',
      OTEL_SERVICE_NAME: 'nightly',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=other,team=a%2Cb',
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'TRUE',
    });
    const chain = (span) => {
      const above = spans.find(({ spanId }) => spanId === span.parentSpanId);
      return [span.name, ...(above ? chain(above) : [span.parentSpanId])];
    };
    const read = spans.find(({ name }) => name === 'execute_tool read_file');
    assert.deepEqual(chain(read).slice(1), [
      'invoke_agent subagent',
      'execute_tool agent',
      'invoke_agent headway',
      parent,
    ]);
    assert.ok(spans.every(({ traceId }) => traceId === trace));
    assert.match(valuesOf(read)['gen_ai.tool.call.result'], /PRIVATE content/);
    const [{ path, headers, body }] = collector.requests;
    const resource = valuesOf(JSON.parse(body).resourceSpans[0].resource);
    assert.deepEqual([path, headers.authorization], ['/v1/traces', 'Basic YQ==']);
    assert.deepEqual([resource['service.name'], resource.team], ['nightly', 'a,b']);
  });

  for (const [status, cause] of [
    [0, /did not answer within 750 ms/],
    [404, /answered 404/],
  ] as const)
    it(`only warns of a collector that ${cause.source}`, async () => {
      const { code, stderr } = await traced('plain', status ? {} : { OTEL_EXPORTER_OTLP_TIMEOUT: '' }, [
        status,
      ]);
      assert.equal(code, 0);
      assert.match(stderr, cause);
    });

  it('sends during the run, and again after a passing failure', async () => {
    collector = await startCollector([503, 200]);
    const exporter = new Exporter(
      settingsFor({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...PATIENT }).settings!,
      {},
    );
    exporter.add({ name: 'a' });
    await collector.nextBatch();
    await collector.nextBatch();
    await exporter.close();
    assert.deepEqual(collector.spans(), [{ name: 'a' }, { name: 'a' }]);
  });

  it('bounds its batches, and keeps the newest spans', async () => {
    collector = await startCollector();
    const exporter = new Exporter(
      settingsFor({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...PATIENT }).settings!,
      {},
    );
    for (let index = 0; index < 50; index++) exporter.add({ index, name: 'x'.repeat(100_000) });
    await assert.rejects(exporter.close(), /may be lost/);
    assert.ok(collector.requests.every(({ body }) => body.length < 513 * 1024));
    const sent = collector.spans().map(({ index }) => index);
    assert.deepEqual([sent.length, Math.min(...sent)], [41, 9]);
  });

  for (const [env, url, warnings] of [
    [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: '' }, 'http://127.0.0.1/base/v1/traces', 0],
    [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1/own' }, 'http://127.0.0.1/own', 0],
    [{ OTEL_EXPORTER_OTLP_HEADERS: 'a=b%0Ac' }, 'http://127.0.0.1/base/v1/traces', 1],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, undefined, 0],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4318' }, undefined, 1],
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined, 1],
    [{ OTEL_EXPORTER_OTLP_TIMEOUT: '5s' }, 'http://127.0.0.1/base/v1/traces', 1],
    [{ OTEL_SDK_DISABLED: 'true' }, undefined, 0],
    [{ OTEL_TRACES_EXPORTER: 'none' }, undefined, 0],
  ] as const)
    it(`reads ${JSON.stringify(env)}`, () => {
      const read = settingsFor({ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1/base/', ...env });
      assert.deepEqual([read.settings?.url.href, read.warnings.length], [url, warnings]);
    });
});
