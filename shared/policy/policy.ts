import type { PermissionMode } from '../protocol/outcome';
import type { Access } from '../tools/tool';
import { tryLocate } from '../workspace/path-pattern';
import { locate } from '../workspace/paths';
import { isUnder } from '../workspace/sandbox-hidden';
import { ALLOW, ask, deny, refuseInPlan, type Decision } from './decision';
import { FilePolicy } from './files';
import { ruleWarnings } from './rule-warnings';
import {
  parseRule,
  patternRules,
  READ_TOOLS,
  wholeToolRule,
  type Rule,
  type Rules,
  type ToolName,
} from './rules';
import { decideFetch } from './web';
import { summaryOf } from './summary';

interface PolicyOptions {
  root: string;
  allow: string[];
  deny: string[];
  checks: string[];
  protect: string[];
  /** The real paths that the sandbox hides. */
  hidden?: string[];
  toolName: ToolName;
  /** Whether a path in the workspace is named like a test, so that a check may be run on it. */
  isTest?: (path: string) => boolean;
}

/** Allow, ask or deny for one call. */
export class Policy {
  /** About rules that are unlikely to do what their author meant. */
  readonly warnings: string[];
  private readonly rules: Rules;
  /** Without the rules granted since. */
  private readonly configured: Rules;
  private readonly files: FilePolicy;

  /** Throws a UsageError for a rule that is malformed or names no tool. */
  constructor(private readonly options: PolicyOptions) {
    this.rules = { allow: this.parse(options.allow), deny: this.parse(options.deny) };
    this.configured = { ...this.rules, allow: [...this.rules.allow] };
    this.files = new FilePolicy(locate(options.root, '').absolute, this.rules, options.protect);
    this.warnings = ruleWarnings(this.files.root, this.rules);
  }

  async decide(tool: string, access: Access, mode: PermissionMode): Promise<Decision> {
    const denied = wholeToolRule(this.rules.deny, tool);
    if (denied) return deny(denied.text, `The deny rule ${denied.text} forbids this tool.`);
    switch (access.kind) {
      case 'read':
      case 'write':
        if (this.hides(access.path))
          return deny('sandbox:hide', 'The setting sandbox.hide covers this path.');
        return this.files.decide(tool, access.kind, access.path, mode);
      case 'command':
        return this.decideCommand(access.command, mode);
      case 'fetch':
        return decideFetch(access.url, access.from, this.rules, mode);
      case 'external':
        return this.decideExternal(tool, access.readOnly, mode);
      case 'job':
      case 'agent':
      case 'bookkeeping':
        return ALLOW;
    }
  }

  /** What may be done in a mode, in words for the model. A grant does not change them, so the prompt cache holds. */
  summary(mode: PermissionMode, canAsk: boolean): string {
    return summaryOf(mode, this.configured, this.options.checks, canAsk);
  }

  /** Adds allow rules for as long as this policy lives. */
  grant(rules: string[]): void {
    this.rules.allow.push(...this.parse(rules));
  }

  replaceGrants(rules: string[]): void {
    this.rules.allow.length = this.configured.allow.length;
    this.grant(rules);
  }

  /** Lets these files and folders be read though they are outside the workspace. Deny rules still win. */
  openForReading(paths: string[]): void {
    for (const path of paths) this.files.readable.add(path);
  }

  /** False for a file that a reading tool's deny rule hides from searches that start above it. */
  mayRead(relativePath: string): boolean {
    if (this.hides(relativePath)) return false;
    return !READ_TOOLS.some((tool) => this.files.denial(tool, 'read', relativePath));
  }

  private async decideCommand(command: string, mode: PermissionMode): Promise<Decision> {
    const { rules, files } = this;
    const mayDeny =
      patternRules(rules.deny).length + files.protect.length > 0 || wholeToolRule(rules.deny, 'write_file');
    if (mode === 'bypass' && !mayDeny) return ALLOW;
    const { decideCommand } = await import('./commands');
    const { checks, isTest = () => false } = this.options;
    return decideCommand(command, { rules, files, mode, checks, isTest });
  }

  /** A server's claim to only read gets a tool past plan mode, but never stands in for a rule. */
  private decideExternal(tool: string, readOnly: boolean, mode: PermissionMode): Decision {
    if (mode === 'plan' && !readOnly) return refuseInPlan(`${tool} is not declared read-only by its server.`);
    if (mode === 'bypass' || wholeToolRule(this.rules.allow, tool)) return ALLOW;
    return ask(`mode:${mode}:external`, `No rule allows the MCP tool ${tool}.`, [tool], `--allow ${tool}`);
  }

  private hides(path: string): boolean {
    const { hidden = [] } = this.options;
    const place = hidden.length > 0 ? tryLocate(this.files.root, path) : undefined;
    return place !== undefined && isUnder(hidden, place.absolute);
  }

  private parse(rules: string[]): Rule[] {
    return rules.map((rule) => parseRule(rule, this.options.toolName));
  }
}
