import * as vscode from 'vscode';
import type { UserMessage } from '../../shared/agent/agent';
import { messageOf } from '../../shared/protocol/errors';
import type { Image } from '../../shared/protocol/messages';
import {
  type Attached,
  checkSize,
  MAX_ATTACHMENTS,
  splitAttachments,
  withAttachments,
} from '../../shared/views/chat-attachments';
import { asImage } from '../../shared/workspace/images';
import type { Chip, Draft } from './messages';

const MAX_PROBLEMS = 100;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
/** More than any text or image that may be attached, so a larger file is refused unread. */
const MAX_FILE_BYTES = 4_000_000;

const nameOf = (uri: vscode.Uri): string => vscode.workspace.asRelativePath(uri);

export const fileChip = (uri: vscode.Uri): Chip => ({
  kind: 'file',
  label: nameOf(uri),
  uri: uri.toString(),
});

/** Of what a menu passed to the command, or else of the active file. */
export function fileChips(targets: unknown[]): Chip[] {
  const uris = targets.filter((target) => target instanceof vscode.Uri);
  if (uris.length > 0) return uris.map(fileChip);
  const active = vscode.window.activeTextEditor?.document.uri;
  if (!active) throw new Error('Open a file first, or type @ in the chat to find one.');
  return [fileChip(active)];
}

export function selectionChip(): Chip {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error('Select some text in an editor first.');
  const { document, selection } = editor;
  const first = selection.start.line + 1;
  const last = selection.end.line + (selection.end.character === 0 ? 0 : 1);
  const label = `${nameOf(document.uri)}:${first}${last > first ? `-${last}` : ''}`;
  const chip = { kind: 'selection' as const, label, text: document.getText(selection) };
  checkSize(chip);
  return chip;
}

export const problemsChip = (): Chip => ({ kind: 'problems', label: 'Problems' });

function problems(): string {
  const lines = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, found]) => found.map((problem) => ({ uri, problem })))
    .filter(({ problem }) => problem.severity <= vscode.DiagnosticSeverity.Warning)
    .sort((a, b) => a.problem.severity - b.problem.severity)
    .map(({ uri, problem: { range, severity, message } }) => {
      const kind = severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning';
      return `${nameOf(uri)}:${range.start.line + 1}:${range.start.character + 1} ${kind}: ${message}`;
    });
  const more = lines.length > MAX_PROBLEMS ? [`and ${lines.length - MAX_PROBLEMS} more`] : [];
  return [...lines.slice(0, MAX_PROBLEMS), ...more].join('\n') || 'The editor reports no errors or warnings.';
}

function image(bytes: Buffer, label: string): Image {
  const found = asImage(bytes, label);
  if (!found) throw new Error(`${label} is not a PNG, JPEG, GIF or WebP image.`);
  return found;
}

/** Text is read as the editor shows it, with unsaved changes. */
async function readFile(uri: vscode.Uri, label: string): Promise<Attached | Image> {
  try {
    if (uri.scheme === 'file') {
      const { type, size } = await vscode.workspace.fs.stat(uri);
      if (type & vscode.FileType.Directory) throw new Error('It is a folder.');
      if (size > MAX_FILE_BYTES) throw new Error(`It has ${size} bytes; the limit is ${MAX_FILE_BYTES}.`);
    }
    if (IMAGE_NAME.test(uri.path)) return image(Buffer.from(await vscode.workspace.fs.readFile(uri)), label);
    return { kind: 'file', label, text: (await vscode.workspace.openTextDocument(uri)).getText() };
  } catch (error) {
    throw new Error(`Cannot attach ${label}. ${messageOf(error)}`, { cause: error });
  }
}

async function contentOf(chip: Chip): Promise<Attached | Image> {
  switch (chip.kind) {
    case 'file':
      return readFile(vscode.Uri.parse(chip.uri), chip.label);
    case 'selection':
      return chip;
    case 'problems':
      return { ...chip, text: problems() };
    case 'image':
      return image(Buffer.from(chip.base64, 'base64'), chip.label);
  }
}

/** Throws, naming the cause, if a chip cannot be read or a limit is passed. */
export async function messageFrom({ text, chips }: Draft): Promise<UserMessage> {
  if (chips.length > MAX_ATTACHMENTS)
    throw new Error(`The message has ${chips.length} attachments; the limit is ${MAX_ATTACHMENTS}.`);
  const contents = await Promise.all(chips.map(contentOf));
  const images = contents.filter((content) => 'base64' in content);
  const attached = contents.filter((content) => 'text' in content);
  return {
    text: withAttachments(text.trim(), attached) || 'See the attached image.',
    images: images.length > 0 ? images : undefined,
  };
}

/** A sent message, to be edited and sent again. Its attachments stay as they were read then. */
export function draftOf(message: UserMessage): Draft {
  const { text, attached } = splitAttachments(message.text);
  const images = message.images ?? [];
  return {
    text,
    chips: [
      ...attached.map((piece): Chip => ({ ...piece, kind: 'selection' })),
      ...images.map(({ base64 }, at): Chip => ({ kind: 'image', label: `Image ${at + 1}`, base64 })),
    ],
  };
}
