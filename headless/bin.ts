#!/usr/bin/env node
// A hook runs around every call of another agent, so it gets a small bundle of its own and never loads the rest.
import { runPrecompiled } from './precompiled';

const [, , command, agent = '', option = ''] = process.argv;
const isHookCall =
  command === 'hook' && /^(claude|codex|gemini|copilot)$/.test(agent) && !/^(-h|--help)$/.test(option);

runPrecompiled(isHookCall ? 'hook-answer.cjs' : 'cli.cjs');
