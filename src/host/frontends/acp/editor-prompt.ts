import { fileURLToPath } from 'node:url';
import type * as acp from '@agentclientprotocol/sdk';
import { blobBlock } from '../../../lib/media/blob.ts';
import { imageOrNote } from '../../../lib/media/images.ts';
import type { ContentBlock, Host } from '../../../sdk/index.ts';
import type { Prompt } from '../../session/contract.ts';

/** What an editor sent, as a prompt: mentions stay in their place in the text, and what they hold goes before it. */
export async function promptOf(parts: acp.ContentBlock[], host: Host): Promise<Prompt> {
  const attachments = await Promise.all(parts.map((part) => attachmentOf(part, host)));
  return { text: parts.map((part, index) => wordsOf(part, parts[index - 1])).join(''), blocks: attachments.flat() };
}

function wordsOf(part: acp.ContentBlock, previous: acp.ContentBlock | undefined): string {
  if (part.type === 'text')
    return previous === undefined || previous.type.startsWith('resource') ? part.text : `\n${part.text}`;
  if (part.type === 'resource') return ` ${placeOf(part.resource.uri)} `;
  return part.type === 'resource_link' ? ` ${placeOf(part.uri)} ` : '';
}

async function attachmentOf(part: acp.ContentBlock, host: Host): Promise<ContentBlock[]> {
  if (part.type === 'image') return [await imageOrNote(part.data)];
  if (part.type === 'audio') return [{ type: 'text', text: '[Audio was attached, which the model cannot take.]' }];
  if (part.type !== 'resource') return [];
  const { resource } = part;
  if ('blob' in resource) return [await blobBlock(resource, host.tools.saveOutput)];
  const source = JSON.stringify(placeOf(resource.uri));
  return [{ type: 'text', text: `<context source=${source}>\n${resource.text}\n</context>` }];
}

/** A local file's URI as its path, which the tools take, with any range of lines kept. */
function placeOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
