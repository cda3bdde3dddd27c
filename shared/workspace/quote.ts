const PLAIN = /^[\w./:-]+$/;

const ESCAPES = {
  posix: (word: string): string => word.replaceAll("'", "'\\''"),
  // It takes the typographic single quotes for quotes too.
  powershell: (word: string): string => word.replace(/['‘’‚‛]/g, '$&$&'),
};

/** The words as one line that the shell reads back as they are. Only those that need it are quoted. */
export const shellLine = (words: readonly string[], shell: keyof typeof ESCAPES = 'posix'): string =>
  words.map((word) => (PLAIN.test(word) ? word : `'${ESCAPES[shell](word)}'`)).join(' ');
