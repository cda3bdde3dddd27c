// A server that logs to standard output, pages its tools, starts a child and fails on request.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' });
writeFileSync('child', `${child.pid}\n`);
writeFileSync('pid', `${process.pid}\n`);
console.log('Starting…\n{"level":"info"}');

const declare = (...names) => names.map((name) => ({ name, inputSchema: { type: 'object' } }));

function list(cursor) {
  if (process.argv[2] === 'endless') return { tools: declare('more'), nextCursor: `${cursor}+` };
  if (cursor) return { tools: declare('a.b', 'a_b', 'x'.repeat(80)) };
  return { tools: declare('reply', 'hang', 'crash'), nextCursor: 'next' };
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'notifications/cancelled') writeFileSync('cancelled', '');
  if (id === undefined || params?.name === 'hang') return;
  if (params?.name === 'crash') {
    console.error('out of cheese');
    process.exit(7);
  }
  const serverInfo = { name: 'awkward', version: '1' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': list(params?.cursor),
    'tools/call': { content: [{ type: 'text', text: params?.name }], ...params?.arguments },
  }[method];
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
