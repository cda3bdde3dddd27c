/* eslint-disable no-control-regex -- control characters are this file's subject */
// Text from a model, a tool or a checkout must not drive the terminal or the CI system that shows it.

/** OSC, DCS and their like. An unclosed one ends with its line, so that it cannot swallow the answer. */
const STRING_SEQUENCE = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?/g;
const SHORT_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;
/** All but tab and line feed; and the marks that reorder text on screen. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
/** GitHub Actions obeys `::name::` at the start of a line, after any blanks. */
const LINE_COMMAND = /^((?:[^\S\n\u2028\u2029\ufeff]|\p{Cf})*):(?=\p{Cf}*:.*::)/gmu;
/** It, Azure Pipelines and TeamCity obey these anywhere in a line. */
const INLINE_COMMAND = /##(?=(?:vso|teamcity)?\[)/gi;

export function harmless(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(STRING_SEQUENCE, '')
    .replace(SHORT_SEQUENCE, '')
    .replace(CONTROL, '')
    .replace(LINE_COMMAND, '$1: ')
    .replace(INLINE_COMMAND, '## ');
}

/** One line of JSON. Escapes keep the value exact while a log or a line reader finds nothing to act on. */
export function jsonLine(value: unknown): string {
  const json = JSON.stringify(value)
    .replace(/[\x7f-\x9f\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(INLINE_COMMAND, '#\\u0023');
  return `${json}\n`;
}
