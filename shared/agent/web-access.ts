// What web_fetch needs of the policy and of the proxy settings.
import { leaseAgent, proxyFor } from '../providers/proxy';
import { failed, type ToolContext } from '../tools/tool';
import type { Run } from './agent';

export function webAccess({ permissions, env }: Run): Pick<ToolContext, 'judgeRedirect' | 'proxyTo'> {
  return {
    async judgeRedirect(url, from) {
      const { policy, plan } = permissions;
      const decision = await policy.decide('web_fetch', { kind: 'fetch', url, from }, plan.mode);
      if (decision.verdict === 'allow') return undefined;
      const text = `Not followed: a redirect to ${url.href}. ${decision.reason}`;
      if (decision.verdict === 'ask') return failed(`${text} Fetch that address itself to ask for it.`);
      return { kind: 'blocked', text, refusal: { source: decision.source, rule: decision.rule } };
    },
    async proxyTo(url) {
      const proxy = proxyFor(url, env);
      return proxy && leaseAgent(proxy, url);
    },
  };
}
