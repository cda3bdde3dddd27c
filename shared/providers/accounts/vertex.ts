// Claude and Gemini on Google Cloud's Vertex AI.
import { UsageError } from '../../protocol/errors';
import { isObject } from '../../protocol/json';
import type { CredentialSource } from '../credentials';
import { checkedRegion, isOn, valueIn } from '../variables';
import type { Wire } from '../wire';
import { bearer, cloudHeaders, type OpenAccount, segment } from './account';

/** Vertex's name for the version of Anthropic's protocol that the wire speaks. */
const CLAUDE_VERSION = 'vertex-2023-10-16';

export const open: OpenAccount = ({ offer, model, baseUrl, apiKey }, env) => {
  const isClaude = offer.protocol === 'anthropic';
  const { projectVariables = [] } = offer;
  const project = valueIn(env, ...projectVariables);
  // In Google's express mode, a key stands for the project.
  if (!project && !apiKey)
    throw new UsageError(`Vertex AI needs a Google Cloud project: set ${String(projectVariables[0])}.`);
  const regionVariable = isClaude ? 'CLOUD_ML_REGION' : 'GOOGLE_CLOUD_LOCATION';
  const region = checkedRegion(valueIn(env, regionVariable) ?? 'global', regionVariable);
  const url = baseUrl || `https://${hostOf(project ? region : 'global')}`;
  // Anthropic's SDK takes the base URL with its version, and Google's without.
  const version =
    /\/v1(beta1)?\/*$/.test(url) || (isClaude && hasPath(url)) ? '' : isClaude ? '/v1' : '/v1beta1';
  const place = project && `/projects/${segment(project)}/locations/${region}`;
  const isSignedByGateway = isClaude && isOn(env, 'CLAUDE_CODE_SKIP_VERTEX_AUTH');
  return {
    baseUrl: url,
    // Vertex writes the date of a snapshot after an @.
    model: isClaude ? model.replace(/-(\d{8})$/, '@$1') : model,
    wrap: (wire) => (isClaude ? claudeAt(version + String(place), wire) : geminiAt(version, place, wire)),
    signIn: project && !isSignedByGateway ? signIn(project) : undefined,
  };
};

const hasPath = (url: string): boolean => new URL(url).pathname !== '/';

function hostOf(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return /^(us|eu)$/.test(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

function signIn(project: string): CredentialSource {
  return {
    name: 'Google Cloud credentials',
    advice: 'run "gcloud auth application-default login", or check GOOGLE_APPLICATION_CREDENTIALS',
    fetch: async () => (await import('./google-library')).googleCredential(project),
  };
}

function claudeAt(prefix: string, claude: Wire): Wire {
  return {
    ...claude,
    route: (endpoint) => ({
      path: `${prefix}/publishers/anthropic/models/${segment(endpoint.model)}:streamRawPredict`,
      headers: cloudHeaders(claude, endpoint),
    }),
    body: (request, endpoint) => ({
      ...claude.body(request, endpoint),
      model: undefined,
      anthropic_version: CLAUDE_VERSION,
    }),
  };
}

function geminiAt(version: string, place: string | undefined, gemini: Wire): Wire {
  return {
    ...gemini,
    route(endpoint) {
      const { model, apiKey } = endpoint;
      const name = model.replace(/^(models|google)\//, '');
      const resource = (name.includes('/') ? name : `publishers/google/models/${name}`).replace(
        /[^/]+/g,
        segment,
      );
      const route = gemini.route(endpoint);
      return {
        ...route,
        path: `${version}${name.startsWith('projects/') ? '' : (place ?? '')}/${resource}:streamGenerateContent`,
        ...(place && { headers: bearer(apiKey) }),
      };
    },
    body: (request, endpoint) => withoutCallIds(gemini.body(request, endpoint)),
  };
}

/** Vertex refuses them for many models, and pairs a result with its call by name and order. */
function withoutCallIds(body: object): object {
  const edit = (holder: unknown, key: string, change: (value: unknown) => unknown): unknown => {
    if (!isObject(holder) || holder[key] === undefined) return holder;
    const value = holder[key];
    return { ...holder, [key]: Array.isArray(value) ? value.map(change) : change(value) };
  };
  const withoutId = (call: unknown): unknown => edit(call, 'id', () => undefined);
  const inPart = (part: unknown): unknown =>
    edit(edit(part, 'functionCall', withoutId), 'functionResponse', withoutId);
  return edit(body, 'contents', (turn) => edit(turn, 'parts', inPart)) as object;
}
