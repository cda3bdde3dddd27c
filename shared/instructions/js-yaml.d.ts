// The part of the YAML parser that we use. It ships no types.
declare module 'js-yaml' {
  export const FAILSAFE_SCHEMA: object;
  export function load(text: string, options?: { schema?: object; json?: boolean }): unknown;
}
