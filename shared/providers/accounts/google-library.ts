// All use of Google's library. It is bundled apart, so it shares no class with the rest.
import { GoogleAuth } from 'google-auth-library';
import type { Credential } from '../credentials';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

/** Application Default Credentials. Naming the project spares the library a search for it. */
export async function googleCredential(projectId: string): Promise<Credential> {
  const auth = new GoogleAuth({ scopes: SCOPE, projectId });
  const client = await auth.getClient();
  // Beside the token, these may name the project that pays.
  const headers = Object.fromEntries(await client.getRequestHeaders());
  const stored = Object.entries(auth.jsonContent ?? {})
    .filter(([name]) => ['private_key', 'refresh_token', 'client_secret'].includes(name))
    .map(([, value]) => String(value));
  const token = headers.authorization?.replace(/^\w+ /, '');
  return {
    headers,
    secrets: [token ?? [], stored].flat(),
    expires: client.credentials.expiry_date ?? undefined,
  };
}
