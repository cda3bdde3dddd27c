import type { FileChange } from '../protocol/outcome';

export declare class Workspace {
  constructor(options: { root: string; store: string; protect: string[] });
  readonly root: string;
  get fingerprint(): string;
  beforeCommand(): Promise<void>;
  look(): Promise<FileChange[]>;
  absorb(): Promise<void>;
  changedFiles(): string[];
  tampered(): Promise<string[]>;
  contentOf(hash: string): Promise<Buffer | undefined>;
}
