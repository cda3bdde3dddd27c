// All use of Microsoft's library. It is bundled apart, so it shares no class with the rest.
import { DefaultAzureCredential } from '@azure/identity';
import type { Credential } from '../credentials';

const SCOPE = 'https://cognitiveservices.azure.com/.default';

export async function azureCredential(abortSignal: AbortSignal): Promise<Credential> {
  const { token, expiresOnTimestamp } = await new DefaultAzureCredential().getToken(SCOPE, { abortSignal });
  return { headers: { authorization: `Bearer ${token}` }, secrets: [token], expires: expiresOnTimestamp };
}
