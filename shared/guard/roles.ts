import type { Call, Role } from './types';

/** What the common agents call their tools, in lower case. */
const NAMES: Record<Exclude<Role, 'other'>, string> = {
  read: 'read read_file readfile read_many_files view open glob grep grep_search search_file_content file_search ls list_dir list_directory read_files list_files search_files search_codebase',
  write:
    'write write_file create create_file edit edit_file multiedit notebookedit replace str_replace apply_patch file_change replace_string_in_file multi_replace_string_in_file insert_edit_into_file editor write_to_file replace_in_file',
  command:
    'bash shell powershell run execute exec exec_command execute_bash shell_command bash_command local_shell command_execution terminal run_shell_command run_in_terminal execute_command run_commands',
  bookkeeping:
    'todowrite todo_write write_todos update_plan todo_list manage_todo_list taskcreate taskupdate task_tracker complete_step report_blocker ask_user askuserquestion enter_plan_mode exit_plan_mode think report_intent',
  wait: 'job wait bashoutput taskoutput write_stdin read_bash get_terminal_output continue_wait wait_agent collaborationwait_agent',
};
const ROLES = new Map(
  Object.entries(NAMES).flatMap(([role, names]) => names.split(' ').map((name) => [name, role as Role])),
);
/** One tool that views or edits, as its `command` says. */
const EDITOR = /^(?:str_replace_editor|str_replace_based_edit_tool|file_editor)$/;

const PATH_FIELDS = ['path', 'file_path', 'filePath', 'absolute_path', 'notebook_path'];
const COMMAND_FIELDS = ['command', 'cmd', 'keystrokes'];

/** A call of any agent's tool, as the guard needs it. A name that it does not know gets the role `other`. */
export function callOf(tool: string, given: unknown): Call {
  const args = typeof given === 'string' ? parsed(given) : given;
  const fields = (typeof args === 'object' && args !== null ? args : { command: args }) as Record<
    string,
    unknown
  >;
  const name = tool.toLowerCase();
  const role = EDITOR.test(name)
    ? fields.command === 'view'
      ? 'read'
      : 'write'
    : (ROLES.get(name) ?? 'other');
  const first = (names: string[]): unknown =>
    names.map((field) => fields[field]).find((value) => value !== undefined);
  if (role === 'command') return { tool, args, role, command: commandLine(first(COMMAND_FIELDS)) };
  const path = role === 'read' || role === 'write' ? first(PATH_FIELDS) : undefined;
  return { tool, args, role, path: typeof path === 'string' ? path : undefined };
}

/** A list is a program and its arguments, often `bash -lc SCRIPT`. */
function commandLine(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  return value.length === 3 && /^-l?c$/.test(String(value[1])) ? String(value[2]) : value.join(' ');
}

/** Text that is no JSON object is a free-form argument, such as a patch or a command. */
export function parsed(text: string): unknown {
  try {
    return /^\s*\{/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}
