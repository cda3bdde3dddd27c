import { generateText, type LanguageModel, stepCountIs, type ToolSet } from 'ai';
import { createGuard, type Verdict } from 'headless-runner/guard';

/** The Vercel AI SDK's tool loop, with a reminder when it repeats itself and an end when it is stuck. */
export async function guardedRun(model: LanguageModel, tools: ToolSet, prompt: string) {
  const guard = createGuard();
  let verdict: Verdict | undefined;
  const { text } = await generateText({
    model,
    tools,
    prompt,
    onStepFinish({ content }) {
      const ended = content.filter((part) => part.type === 'tool-result' || part.type === 'tool-error');
      verdict = guard.observe(
        ended.map((part) => ({
          tool: part.toolName,
          args: part.input,
          output: 'error' in part ? part.error : part.output,
        })),
      );
    },
    prepareStep: ({ messages }) =>
      verdict?.note ? { messages: [...messages, { role: 'user', content: verdict.note }] } : undefined,
    stopWhen: [() => verdict?.stop !== undefined, stepCountIs(100)],
  });
  return { text, stuck: verdict?.stop };
}
