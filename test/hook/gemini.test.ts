import assert from 'node:assert/strict';
import { gemini } from '../../headless/hook/dialects/gemini';

describe("Gemini CLI's hook events", () => {
  it('finds the output and exit code inside the mark for untrusted text', () => {
    for (const attributes of ['', ' source="shell"']) {
      const llmContent = `<untrusted_context${attributes}>\nOutput: no\nExit Code: 1\nProcess Group PGID: 74\n</untrusted_context>`;
      const signal = gemini.read({
        session_id: 's',
        hook_event_name: 'AfterTool',
        tool_name: 'run_shell_command',
        tool_response: { llmContent },
      });
      assert.deepEqual(signal?.kind === 'post' && signal.result, {
        output: 'no',
        exitCode: 1,
        isError: true,
      });
    }
  });
});
