import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import type { PermissionMode } from '../protocol/outcome';
import type { Location } from '../workspace/paths';
import { ALLOW, ask, deny, quoted, refuseInPlan, type Decision, type Deny } from './decision';
import { escapeGlob, pathMatcher, tryLocate } from '../workspace/path-pattern';
import { patternRules, wholeToolRule, WRITE_TOOLS, type Rules } from './rules';

/** What is written there runs programs or grants permissions. Windows ignores trailing dots and spaces. */
const GRANTS_MORE = /(^|[\\/])\.(git|headway|mcp\.json|vscode[. ]*[\\/]mcp\.json)[. ]*([\\/:]|$)/i;
const HINTED_STEPS = 8;

/** Judges reads and writes of paths, for file tools and commands alike. */
export class FilePolicy {
  /** Real paths outside the workspace that may be read, with all below them. */
  readonly readable = new Set<string>();
  private readonly matchers = new Map<string, (path: string) => boolean>();

  constructor(
    readonly root: string,
    private readonly rules: Rules,
    readonly protect: string[],
  ) {}

  decide(tool: string, kind: 'read' | 'write', path: string, mode: PermissionMode): Decision {
    const place = tryLocate(this.root, path);
    const denied = this.denial(tool, kind, path, place);
    if (denied) return denied;
    // Nothing can be read through a loop, and `ls *` should not fail for one.
    if (!place)
      return kind === 'read' ? ALLOW : deny('path:links', `${quoted(path)} leads into a loop of links.`);
    if (kind === 'write' && mode === 'plan') return refuseInPlan(`${quoted(path)} may not be changed.`);
    if (mode === 'bypass' || (kind === 'read' && place.inside)) return ALLOW;
    if (kind === 'read' && [...this.readable].some((open) => (place.absolute + sep).startsWith(open + sep)))
      return ALLOW;
    const allowed = patternRules(this.rules.allow, governing(tool, kind));
    if (allowed.some(({ pattern }) => this.matches('allow', pattern, place.absolute))) return ALLOW;

    const target = place.inside ? place.relative : place.absolute.split(sep).join('/');
    // A rule's pattern is trimmed, so a space at either end needs a slash beside it.
    const pattern = escapeGlob(target).replace(/^\s/, './$&').replace(/\s$/, '$&/');
    const rules = target === '' ? [] : [`${kind === 'read' ? 'read_file' : tool}(${pattern})`];
    if (!place.inside)
      return ask('workspace:outside', `${quoted(path)} is outside the workspace.${this.hint(path)}`, rules);
    if (wholeToolRule(this.rules.allow, tool)) return ALLOW;
    if ([target, relative(this.root, resolve(this.root, path))].some((name) => GRANTS_MORE.test(name))) {
      return ask('workspace:settings', `${quoted(path)} can run programs or grant permissions.`, rules);
    }
    if (mode === 'accept-edits') return ALLOW;
    const reason = `Changing ${quoted(path)} needs permission.`;
    return ask(`mode:${mode}:write`, reason, rules, '--permission-mode accept-edits');
  }

  /** The deny rule or protected glob that covers the path, as it is spelt or where it leads. */
  denial(tool: string, kind: 'read' | 'write', path: string, known?: Location): Deny | undefined {
    const rules = patternRules(this.rules.deny, governing(tool, kind));
    const globs = kind === 'write' ? this.protect : [];
    if (rules.length + globs.length === 0) return undefined;
    const spelt = resolve(this.root, path);
    const names = [spelt, (known ?? tryLocate(this.root, path))?.absolute ?? spelt];
    const covers = (pattern: string): boolean => names.some((name) => this.matches('deny', pattern, name));
    const rule = rules.find(({ pattern }) => covers(pattern));
    if (rule) return deny(rule.text, `The deny rule ${rule.text} covers ${quoted(path)}.`);
    const glob = globs.find(covers);
    if (glob === undefined) return undefined;
    return deny(`protect:${glob}`, `${quoted(path)} is protected (${glob}) and must stay as it is.`);
  }

  /** Small models invent a home folder in front of a file's name. */
  private hint(path: string): string {
    const steps = path.split(/[\\/]/).slice(-HINTED_STEPS);
    // Whoever climbs out of the workspace means to.
    if (steps.includes('..')) return '';
    const meant = steps
      .map((_, index) => steps.slice(index).join('/'))
      .find((tail) => {
        const place = tryLocate(this.root, tail);
        return place?.inside && place.relative !== '' && existsSync(place.absolute);
      });
    return meant === undefined
      ? ' Use a relative path for a file inside it.'
      : ` Did you mean ${quoted(meant)}?`;
  }

  private matches(side: 'allow' | 'deny', pattern: string, path: string): boolean {
    const key = `${side} ${pattern}`;
    const matcher = this.matchers.get(key) ?? pathMatcher(this.root, pattern, side);
    this.matchers.set(key, matcher);
    return matcher(path);
  }
}

/** The tools whose path rules govern this call. */
function governing(tool: string, kind: 'read' | 'write'): string[] {
  return kind === 'write' ? WRITE_TOOLS : ['read_file', tool];
}
