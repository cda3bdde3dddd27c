import type { VNode } from 'preact';
import type { Chip } from '../../view/messages';
import { Icon, IconButton } from './parts';

export const CHIP_ICONS: Record<Chip['kind'], string> = {
  file: 'file',
  selection: 'selection',
  problems: 'warning',
  image: 'file-media',
};

export function Chips({ chips, onRemove }: { chips: Chip[]; onRemove: (chip: Chip) => void }): VNode {
  return (
    <ul class="chips" aria-label="Attached context">
      {chips.map((chip) => (
        <li class="chip" title={chip.label}>
          <Icon name={CHIP_ICONS[chip.kind]} />
          <span class="clip">{chip.label.split('/').at(-1)}</span>
          <IconButton icon="close" label={`Remove ${chip.label}`} onClick={() => onRemove(chip)} />
        </li>
      ))}
    </ul>
  );
}

interface SuggestionsProps {
  chips: Chip[];
  active: number;
  onPick: (chip: Chip) => void;
}

export function SuggestionList({ chips, active, onPick }: SuggestionsProps): VNode {
  return (
    <ul id="suggestions" class="suggestions" role="listbox" aria-label="Context to attach">
      {chips.map((chip, index) => {
        const slash = chip.label.lastIndexOf('/');
        return (
          <li
            id={`suggestion-${index}`}
            class="line"
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onPick(chip)}
          >
            <Icon name={CHIP_ICONS[chip.kind]} />
            <span class="label">{chip.label.slice(slash + 1)}</span>
            <span class="clip folder">{chip.label.slice(0, slash + 1)}</span>
          </li>
        );
      })}
    </ul>
  );
}

export async function imageChip(file: File): Promise<Chip> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
  return { kind: 'image', label: file.name, base64: (reader.result as string).replace(/^.*?,/, '') };
}
