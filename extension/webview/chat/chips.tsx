import type { VNode } from 'preact';
import type { Chip, Suggestion } from '../../view/messages';
import type { Field } from './draft';
import { Icon, IconButton } from './parts';

export const CHIP_ICONS: Record<Chip['kind'], string> = {
  file: 'file',
  selection: 'selection',
  problems: 'warning',
  image: 'file-media',
};

export function Chips({ field, onRemoved }: { field: Field; onRemoved: () => void }): VNode | null {
  const { chips } = field;
  if (chips.length === 0) return null;
  function onRemove(chip: Chip): void {
    field.change((old) => ({ chips: old.chips.filter((other) => other !== chip) }));
    onRemoved();
  }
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
  items: Suggestion[];
  /** -1 until the person has chosen one. */
  active: number;
  onPick: (item: Suggestion) => void;
}

function partsOf(item: Suggestion): { icon: string; name: string; detail: string } {
  if (item.kind === 'skill') return { icon: 'book', name: `/${item.label}`, detail: item.detail };
  const start = item.label.lastIndexOf('/') + 1;
  return { icon: CHIP_ICONS[item.kind], name: item.label.slice(start), detail: item.label.slice(0, start) };
}

export function SuggestionList({ items, active, onPick }: SuggestionsProps): VNode {
  const label = items[0]?.kind === 'skill' ? 'Skills and commands' : 'Context to attach';
  return (
    <div class="suggestions">
      <ul id="suggestions" role="listbox" aria-label={label}>
        {items.map((item, index) => {
          const { icon, name, detail } = partsOf(item);
          return (
            <li
              id={`suggestion-${index}`}
              class="line"
              role="option"
              aria-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => onPick(item)}
            >
              <Icon name={icon} />
              <span class="label">{name}</span>
              <span class="clip folder" title={detail}>
                {detail}
              </span>
            </li>
          );
        })}
      </ul>
      <p class="receipt keys">
        {active < 0 ? 'Tab or ↓ chooses. Enter sends as typed.' : 'Enter or Tab chooses.'}
      </p>
    </div>
  );
}

async function imageChip(file: File): Promise<Chip> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
  return { kind: 'image', label: file.name, base64: (reader.result as string).replace(/^.*?,/, '') };
}

export function pasteImages(event: ClipboardEvent, field: Field): void {
  const images = [...(event.clipboardData?.files ?? [])].filter(({ type }) => type.startsWith('image/'));
  // Office programs put a picture of copied text beside the text.
  if (images.length === 0 || event.clipboardData?.getData('text/plain')) return;
  event.preventDefault();
  void Promise.all(images.map(imageChip)).then(field.attach);
}
