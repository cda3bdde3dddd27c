import type { Format } from '../format';
import { anthropicMessages } from './anthropic-messages';
import { atif } from './atif';
import { claudeCode } from './claude-code';
import { cline } from './cline';
import { clineTask } from './cline-task';
import { codexExec } from './codex-exec';
import { codexRollout } from './codex-rollout';
import { copilotCli } from './copilot-cli';
import { geminiCli } from './gemini-cli';
import { headway } from './headway';
import { miniSweAgent } from './mini-swe-agent';
import { neutral } from './neutral';
import { openAiMessages } from './openai-messages';
import { openHands } from './openhands';
import { pi } from './pi';
import { qwenCode } from './qwen-code';
import { sweAgent } from './swe-agent';

/** Asked in this order: plain messages come last, since other formats hold such messages too. */
export const FORMATS: Format[] = [
  headway,
  neutral,
  atif,
  qwenCode,
  claudeCode,
  codexRollout,
  codexExec,
  geminiCli,
  copilotCli,
  pi,
  cline,
  clineTask,
  sweAgent,
  miniSweAgent,
  openHands,
  anthropicMessages,
  openAiMessages,
];
