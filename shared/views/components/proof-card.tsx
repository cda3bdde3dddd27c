import type { JSX } from 'preact';
import type { Level, Proof } from '../../protocol/proof';
import type { Tone } from '../endings';
import {
  type ChangedFile,
  changedWords,
  checkWords,
  fileWords,
  LEVEL_MEANINGS,
  remarksOf,
  totalWords,
} from '../proof-words';
import { uncoloured } from '../words';
import { Badge, Card } from './parts';

const MAX_FILES = 200;

const LOOKS: Record<Level, [glyph: string, tone: Tone]> = {
  proven: ['✓', 'good'],
  passing: ['✓', 'plain'],
  doubtful: ['?', 'warn'],
  failing: ['✕', 'bad'],
  unchecked: ['○', 'plain'],
};

export function LevelBadge({ level }: { level: Level }): JSX.Element {
  const [glyph, tone] = LOOKS[level];
  return (
    <Badge tone={tone} glyph={glyph}>
      {level}
    </Badge>
  );
}

export function ProofCard({ proof, files }: { proof: Proof; files: ChangedFile[] }): JSX.Element {
  return (
    <Card title="Proof" hint={changedWords(proof)}>
      <div class="proof">
        <p>
          <LevelBadge level={proof.level} /> {LEVEL_MEANINGS[proof.level]}
        </p>
        {proof.checks.map((check) => (
          <p key={check.command}>
            <code>{check.command}</code> <span class="dim">{checkWords(check)}</span>
          </p>
        ))}
        {remarksOf(proof).map(({ kind, text }) => (
          <p key={text}>
            <Badge tone={kind === 'concern' ? 'warn' : 'plain'}>{kind}</Badge> {uncoloured(text)}
          </p>
        ))}
        {files.length > 0 && (
          <details>
            <summary>{totalWords(files)}</summary>
            {files.slice(0, MAX_FILES).map((file) => (
              <p key={file.path}>
                <code>{fileWords(file)}</code>
              </p>
            ))}
            {files.length > MAX_FILES && <p class="dim">And {files.length - MAX_FILES} more.</p>}
          </details>
        )}
      </div>
    </Card>
  );
}
