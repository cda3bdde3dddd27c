#!/usr/bin/env node
// A hook runs around every call of another agent, so it gets a small bundle of its own and never loads the rest.
import { runPrecompiled } from './precompiled';

const [, , command, agent = ''] = process.argv;

if (
  command === 'hook' &&
  /^(claude|codex|gemini|copilot)$/.test(agent) &&
  !/^(-h|--help)$/.test(process.argv[4] ?? '')
)
  void import('./hook/call');
else runPrecompiled('cli.cjs');
