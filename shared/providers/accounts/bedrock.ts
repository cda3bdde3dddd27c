// Claude on Amazon Bedrock.
import { leaseAgent, proxyFor } from '../proxy';
import { checkedRegion, isOn, valueIn } from '../variables';
import type { Endpoint, Wire } from '../wire';
import { cloudHeaders, type OpenAccount, segment } from './account';
import { awsCredential, eventStreamDecoder, profileRegion } from './aws-library';

/** Bedrock's name for the version of the protocol that the wire speaks. */
const API_VERSION = 'bedrock-2023-05-31';
const DEFAULT_REGION = 'us-east-1';

export const open: OpenAccount = async ({ baseUrl, model }, env) => {
  const named =
    /\bbedrock-runtime(?:-fips)?\.([a-z\d-]+)\./.exec(baseUrl)?.[1] ??
    valueIn(env, 'AWS_REGION', 'AWS_DEFAULT_REGION') ??
    (await profileRegion(env));
  const region = checkedRegion(named ?? DEFAULT_REGION, "AWS_REGION, or the profile's region,");
  const signIn = {
    name: 'AWS credentials',
    advice: 'run "aws sso login", or check AWS_PROFILE, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK',
    async fetch() {
      // Unlike the other clouds' libraries, Amazon's does not read the proxy variables.
      const service = new URL(`https://sts.${region}.amazonaws.com`);
      const proxy = proxyFor(service, env);
      const lease = proxy && (await leaseAgent(proxy, service));
      return awsCredential(region, env, lease?.agent).finally(() => lease?.destroy());
    },
  };
  return {
    baseUrl: baseUrl || `https://bedrock-runtime.${region}.amazonaws.com`,
    model: model.startsWith('claude') ? `${geographyOf(region)}.anthropic.${model}` : model,
    wrap,
    signIn: isOn(env, 'CLAUDE_CODE_SKIP_BEDROCK_AUTH') ? undefined : signIn,
  };
};

/** Current models are served only through an inference profile. This one keeps requests near the region. */
function geographyOf(region: string): string {
  return /^(us-gov|us|eu)-/.exec(region)?.[1] ?? 'global';
}

function wrap(claude: Wire): Wire {
  return {
    ...claude,
    route: (endpoint) => ({
      path: `/model/${segment(endpoint.model)}/invoke-with-response-stream`,
      headers: cloudHeaders(claude, endpoint),
    }),
    body: (request, endpoint) => ({
      ...claude.body(request, endpoint),
      model: undefined,
      stream: undefined,
      anthropic_version: API_VERSION,
      anthropic_beta: betasOf(claude, endpoint),
    }),
    // A gateway may have turned the stream into server-sent events already.
    decoder: (type) => (type.includes('vnd.amazon.eventstream') ? eventStreamDecoder() : undefined),
  };
}

/** Bedrock reads them from the body only. */
function betasOf(claude: Wire, endpoint: Endpoint): string[] | undefined {
  const betas = [claude.route(endpoint).headers, endpoint.headers]
    .flatMap((headers) => Object.entries(headers))
    .filter(([name]) => name.toLowerCase() === 'anthropic-beta')
    .flatMap(([, list]) => list.match(/[^\s,]+/g) ?? []);
  return betas.length > 0 ? [...new Set(betas)] : undefined;
}
