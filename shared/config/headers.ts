const CREDENTIAL_NAME = /auth|key|token|secret|passw|cookie|credential|signature|jwt/i;

/** The values of credential-like headers: whole, and without a scheme such as `Bearer`. */
export function headerSecrets(headers: Record<string, string>): string[] {
  return Object.entries(headers)
    .filter(([name, value]) => CREDENTIAL_NAME.test(name) || /^(bearer|basic) /i.test(value))
    .flatMap(([, value]) => [value, value.replace(/^\w+ +/, '')]);
}
