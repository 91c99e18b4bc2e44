import type { ContentBlock } from '../../sdk/messages.ts';
import { messageOf } from '../errors.ts';
import { imageBlock } from './images.ts';

/** Base64 from another program as an image that the API accepts, or else a line that says why it is left out. */
export async function imageOrNote(base64: string, label = 'An image'): Promise<ContentBlock> {
  try {
    return await imageBlock(Buffer.from(base64, 'base64'));
  } catch (error) {
    return { type: 'text', text: `[${label} is left out. ${messageOf(error)}]` };
  }
}
