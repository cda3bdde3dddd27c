// The part of the XML parser that we use. It ships no types.
declare module 'sax' {
  interface Parser {
    onopentag: (tag: { name: string; attributes: Record<string, string | undefined> }) => void;
    onclosetag: (name: string) => void;
    onerror: (error: Error) => void;
    write(xml: string): Parser;
    close(): Parser;
  }
  const sax: { parser(strict: true): Parser };
  export default sax;
}
