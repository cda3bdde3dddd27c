import type { Format } from '../format';
import { anthropicMessages } from './anthropic-messages';
import { atif } from './atif';
import { claudeCode } from './claude-code';
import { codexExec } from './codex-exec';
import { codexRollout } from './codex-rollout';
import { geminiCli } from './gemini-cli';
import { headway } from './headway';
import { miniSweAgent } from './mini-swe-agent';
import { neutral } from './neutral';
import { openAiMessages } from './openai-messages';
import { openHands } from './openhands';
import { sweAgent } from './swe-agent';

/** Asked in this order: plain messages come last, since other formats hold such messages too. */
export const FORMATS: Format[] = [
  headway,
  neutral,
  atif,
  claudeCode,
  codexRollout,
  codexExec,
  geminiCli,
  sweAgent,
  miniSweAgent,
  openHands,
  anthropicMessages,
  openAiMessages,
];
