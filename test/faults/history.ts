import assert from 'node:assert/strict';
import type { SeenRequest } from '../support/model-server';

/** Both protocols' messages as one list of calls, results and other content. */
function partsOf({ role, content, tool_calls = [], tool_call_id }) {
  if (role === 'tool') return [{ result: tool_call_id }];
  const blocks = Array.isArray(content) ? content : [];
  const uses = [...tool_calls, ...blocks.filter(({ type }) => type === 'tool_use')];
  for (const call of tool_calls) JSON.parse(call.function.arguments);
  if (uses.length > 0) return [{ calls: uses.map(({ id }) => id) }];
  assert.ok(content?.length > 0, `An empty ${role} message`);
  return blocks.length > 0 ? blocks.map((block) => ({ result: block.tool_use_id })) : [{}];
}

/** Each call has an id of its own and is directly followed by its result. */
export function assertValidHistory({ body: { messages } }: SeenRequest) {
  const roles = messages.map(({ role }) => role);
  assert.ok(roles.lastIndexOf('system') <= 0, 'A second system message');
  assert.equal(roles[roles.indexOf('system') + 1], 'user', 'The history does not begin with the user');
  assert.notEqual(roles.at(-1), 'assistant', 'The history ends with the model');
  const ids = [];
  const open = new Set();
  for (const { calls = [], result } of messages.flatMap(partsOf)) {
    if (result === undefined) assert.deepEqual([...open], [], 'Calls are not followed by their results');
    else assert.ok(open.delete(result), `The result ${result} has no call`);
    for (const id of calls) open.add(id);
    ids.push(...calls);
  }
  assert.deepEqual([...open], [], 'The last calls have no result');
  assert.deepEqual(ids, [...new Set(ids)], 'A call id is used twice');
}
