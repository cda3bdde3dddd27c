// OpenAI's models on Azure, over the Responses API.
import { UsageError } from '../../protocol/errors';
import type { CredentialSource } from '../credentials';
import { valueIn } from '../variables';
import type { Wire } from '../wire';
import { bearer, type OpenAccount } from './account';

/** Earlier dated versions have no Responses API. The undated `v1`, which every resource has, does. */
const FIRST_VERSION = '2025-03-01';

const SIGN_IN: CredentialSource = {
  name: 'a Microsoft Entra token',
  advice: 'set AZURE_OPENAI_API_KEY, or run "az login"',
  fetch: async (signal) => (await import('./azure-library')).azureCredential(signal),
};

export const open: OpenAccount = ({ baseUrl, model }, env) => {
  if (!baseUrl) throw new UsageError("Azure OpenAI needs the resource's URL: set AZURE_OPENAI_ENDPOINT.");
  const url = new URL(baseUrl);
  const named =
    url.searchParams.get('api-version') ?? valueIn(env, 'OPENAI_API_VERSION', 'AZURE_OPENAI_API_VERSION');
  const isDated =
    /^\d{4}-/.test(named ?? '') && String(named) >= FIRST_VERSION && !url.pathname.includes('/openai/v1');
  // The portal shows the URL of a whole request, which people paste.
  url.pathname = `${url.pathname.replace(/(\/openai(\/.*)?|\/*)$/, '')}/openai${isDated ? '' : '/v1'}`;
  url.search = isDated ? new URLSearchParams({ 'api-version': String(named) }).toString() : '';
  return { baseUrl: url.href, model, wrap, signIn: SIGN_IN };
};

function wrap(openai: Wire): Wire {
  return {
    ...openai,
    route(endpoint) {
      const { apiKey } = endpoint;
      const route = openai.route({ ...endpoint, apiKey: undefined });
      // An Entra token is a JSON web token, and a resource's key never is.
      const key = apiKey && !/^eyJ.*\..*\./.test(apiKey) ? { 'api-key': apiKey } : bearer(apiKey);
      return { ...route, headers: { ...route.headers, ...key } };
    },
  };
}
