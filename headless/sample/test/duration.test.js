import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration } from '../src/duration.js';

test('under an hour', () => {
  assert.equal(formatDuration(0), '0:00');
  assert.equal(formatDuration(75), '1:15');
});

test('an hour and more', () => {
  assert.equal(formatDuration(3675), '1:01:15');
  assert.equal(formatDuration(7200), '2:00:00');
});
