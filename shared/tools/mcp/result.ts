import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { Image } from '../../protocol/messages';
import type { Outcome } from '../../protocol/outcome';

/** An image that a provider rejects would fail every later request, so only what all of them take is sent. */
const IMAGE_TYPE = /^image\/(png|jpeg|webp)$/;
const MAX_IMAGE_BASE64 = 5 * 2 ** 20;
const MAX_IMAGES = 8;

export function outcomeOf(result: CallToolResult, takesImages: boolean): Outcome {
  const images: Image[] = [];

  function binary(type: string, base64: string): string {
    const fits = base64.length <= MAX_IMAGE_BASE64 && images.length < MAX_IMAGES;
    const shown = takesImages && IMAGE_TYPE.test(type) && fits;
    if (shown) images.push({ media_type: type, base64 });
    return `[${type}, ${Buffer.byteLength(base64, 'base64')} bytes, ${shown ? 'attached' : 'not shown'}]`;
  }

  function textOf(block: ContentBlock): string {
    switch (block.type) {
      case 'text':
        return block.text;
      case 'image':
      case 'audio':
        return binary(block.mimeType, block.data);
      case 'resource_link':
        return `[Link to ${block.uri}] ${block.description ?? block.name}`;
      case 'resource': {
        const { resource } = block;
        const body = 'text' in resource ? resource.text : binary(resource.mimeType ?? 'data', resource.blob);
        return `[Resource ${resource.uri}]\n${body}`;
      }
    }
  }

  const parts = result.content.map(textOf);
  if (result.structuredContent !== undefined) {
    // Most servers send the same data as text too.
    const json = JSON.stringify(result.structuredContent);
    const squeezed = (text: string): string => text.replace(/\s/g, '');
    if (!parts.map(squeezed).includes(squeezed(json))) parts.push(json);
  }
  const text = parts.join('\n') || '(no output)';
  return { kind: result.isError ? 'error' : 'ok', text, ...(images.length > 0 && { images }) };
}
