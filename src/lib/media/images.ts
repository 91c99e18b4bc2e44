import type { PhotonImage } from '@silvia-odwyer/photon-node';
import { messageOf } from '../errors.ts';

type MediaType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
/** In the form of the Messages API's blocks. */
type ImageBlock = { type: 'image'; source: { type: 'base64'; media_type: MediaType; data: string } };
export type ImageOrText = ImageBlock | { type: 'text'; text: string };
type Photon = typeof import('@silvia-odwyer/photon-node');

export const MAX_IMAGE_BYTES = 50 * 2 ** 20;
const MAX_PIXELS = 64e6;
/** The API refuses a longer side once a request holds many images. */
const MAX_SIDE = 2000;
/** Well under the API's 5 MB, since every later request carries the image again. */
const MAX_SENT_BYTES = 1.5 * 2 ** 20;

const SIGNATURES: [MediaType, RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

/** The type that an image's first bytes declare, if the API takes that type. */
export function imageTypeOf(bytes: Uint8Array): MediaType | undefined {
  const head = Buffer.from(bytes.subarray(0, 12)).toString('hex');
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}

/**
 * An image that the API accepts, scaled down if need be. It throws the reason when there can be none.
 * Every image is decoded in full, because a damaged one in the history would fail each later request.
 */
export async function imageBlock(bytes: Uint8Array): Promise<ImageBlock> {
  const type = imageTypeOf(bytes);
  if (!type) throw new Error('It is not a PNG, JPEG, GIF or WebP image.');
  if (bytes.length > MAX_IMAGE_BYTES) throw new Error('The image is over the limit of 50 MB. Scale it down first.');
  const [{ imageSize }, photon] = await Promise.all([import('image-size'), import('@silvia-odwyer/photon-node')]);
  const { width, height } = decoded(() => imageSize(bytes));
  if (width * height > MAX_PIXELS) {
    throw new Error(`The image is ${width}x${height}, over the limit of 64 megapixels. Scale it down first.`);
  }
  const image = decoded(() => photon.PhotonImage.new_from_byteslice(bytes));
  try {
    const fits = Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_SENT_BYTES;
    // Gemini takes no GIF, and no model sees more than its first frame.
    return fits && type !== 'image/gif' ? block(type, bytes) : shrink(photon, image, type);
  } finally {
    image.free();
  }
}

function decoded<T>(decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    throw new Error('The image is damaged or incomplete.', { cause });
  }
}

function shrink(photon: Photon, image: PhotonImage, type: MediaType): ImageBlock {
  const [width, height] = [image.get_width(), image.get_height()];
  for (let scale = Math.min(1, MAX_SIDE / Math.max(width, height)); ; scale *= 0.7) {
    const side = (length: number): number => Math.max(1, Math.round(length * scale));
    const small = photon.resize(image, side(width), side(height), photon.SamplingFilter.Triangle);
    try {
      // PNG keeps the text in a screenshot sharp.
      const png = type === 'image/jpeg' ? undefined : small.get_bytes();
      if (png && png.length <= MAX_SENT_BYTES) return block('image/png', png);
      const jpeg = small.get_bytes_jpeg(80);
      if (jpeg.length <= MAX_SENT_BYTES) return block('image/jpeg', jpeg);
    } finally {
      small.free();
    }
  }
}

function block(media_type: MediaType, bytes: Uint8Array): ImageBlock {
  return { type: 'image', source: { type: 'base64', media_type, data: Buffer.from(bytes).toString('base64') } };
}

/** Base64 from another program as an image that the API accepts, or else a line that says why it is left out. */
export async function imageOrNote(base64: string, label = 'An image'): Promise<ImageOrText> {
  try {
    return await imageBlock(Buffer.from(base64, 'base64'));
  } catch (error) {
    return { type: 'text', text: `[${label} is left out. ${messageOf(error)}]` };
  }
}
