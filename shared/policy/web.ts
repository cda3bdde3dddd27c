import type { PermissionMode } from '../protocol/outcome';
import { ALLOW, ask, deny, quoted, type Decision } from './decision';
import { hostOf, parseDomain, portOf } from './domains';
import { patternRules, wholeToolRule, wildcard, type Rule, type Rules } from './rules';

const TOOL = 'web_fetch';

function ruleFor(rules: Rule[], url: URL): Rule | undefined {
  return patternRules(rules, [TOOL]).find(({ pattern }) => {
    const domain = parseDomain(pattern);
    return domain && wildcard(domain.host, hostOf(url)) && (domain.port ?? portOf(url)) === portOf(url);
  });
}

/** What was allowed for one address holds for the rest of its server, and for the step up to https. */
function staysAt(from: URL, to: URL): boolean {
  return (
    hostOf(from) === hostOf(to) &&
    (portOf(from) === portOf(to) || (portOf(from) === 80 && portOf(to) === 443))
  );
}

/** Judges one request. `from` is the allowed address that has redirected to it. Plan mode may read pages too. */
export function decideFetch(url: URL, from: URL | undefined, rules: Rules, mode: PermissionMode): Decision {
  const host = hostOf(url);
  const denied = ruleFor(rules.deny, url);
  if (denied) return deny(denied.text, `The deny rule ${denied.text} covers ${quoted(url.host)}.`);
  if (mode === 'bypass' || wholeToolRule(rules.allow, TOOL) || ruleFor(rules.allow, url)) return ALLOW;
  if (from && staysAt(from, url)) return ALLOW;
  const pattern = `domain:${host}${url.port && `:${url.port}`}`;
  // A host may hold a star, which in a rule would allow others too.
  const suggested = !host.includes('*') && parseDomain(pattern) ? [`${TOOL}(${pattern})`] : [];
  return ask(`mode:${mode}:fetch`, `No rule allows fetching from ${quoted(url.host)}.`, suggested);
}
