import { agentTool } from './agent';
import { askUserTool } from './ask-user';
import { bashTool } from './bash';
import { completeStepTool } from './complete-step';
import { editFileTool } from './edit-file';
import { enterPlanModeTool } from './enter-plan-mode';
import { exitPlanModeTool } from './exit-plan-mode';
import { globTool } from './glob';
import { grepTool } from './grep';
import { jobTool } from './job';
import { readFileTool } from './read-file';
import { reportBlockerTool } from './report-blocker';
import { todoWriteTool } from './todo-write';
import type { Tool } from './tool';
import { webFetchTool } from './web-fetch';
import { writeFileTool } from './write-file';

/** Every tool of any surface, in the order in which the model is told of them. */
export const BUILTIN_TOOLS: readonly Tool[] = [
  readFileTool,
  writeFileTool,
  editFileTool,
  globTool,
  grepTool,
  bashTool,
  jobTool,
  webFetchTool,
  todoWriteTool,
  completeStepTool,
  reportBlockerTool,
  agentTool,
  askUserTool,
  enterPlanModeTool,
  exitPlanModeTool,
];
