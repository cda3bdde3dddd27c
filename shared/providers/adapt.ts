import type { Provider } from './provider';
import type { Endpoint } from './wire';

export type Connect = (endpoint: Endpoint) => Promise<Provider>;

export function adaptingProvider(connect: Connect, endpoint: Endpoint): Promise<Provider> {
  return connect(endpoint);
}
