import type { MaskedFile } from '../../sdk/index.ts';
import { MASK, tagOf } from './masks.ts';
import { overlapFinder, replaceSpans, spansOf, type Span } from './spans.ts';
import { isStock } from './values.ts';

export interface FileMasking {
  find(text: string): Span[];
  /** What would be masked once the file holds this text. */
  findAfterChange(text: string): Span[];
  maskOf(value: string, name: string): string;
}

/**
 * Changes are made to the masked text, so a match can neither probe a secret nor alter part of one. A mask stands only
 * for a value that is in this file, so it cannot carry one to another.
 */
export function maskFile(real: string, masking: FileMasking): MaskedFile {
  const secrets = new Map<string | undefined, { mask: string; value: string }>();
  const text = replaceSpans(real, masking.find(real), (value, { name }) => {
    const mask = masking.maskOf(value, name);
    secrets.set(tagOf(mask), { mask, value });
    return mask;
  });

  function quote(written: string): string {
    if (secrets.size === 0 || text.includes(written)) return written;
    // The model may know a value, having written it, or have seen its mask under another name.
    const masked = replaceSpans(written, masking.find(written), (value, { name }) => masking.maskOf(value, name));
    return masked.replaceAll(MASK, (mask) => secrets.get(tagOf(mask))?.mask ?? mask);
  }

  function restore(changed: string): string {
    const literals = new Set(real.match(MASK));
    const restored: Span[] = [];
    let growth = 0;
    const result = replaceSpans(changed, spansOf(MASK, changed, ''), (mask, { start }) => {
      if (literals.has(mask)) return mask;
      const value = secrets.get(tagOf(mask))?.value;
      if (value === undefined) throw foreignMask(mask);
      // A default such as `postgres` may show anywhere.
      if (!isStock(value)) restored.push({ start: start + growth, end: start + growth + value.length, name: mask });
      growth += value.length - mask.length;
      return value;
    });
    const coverOf = overlapFinder(restored.length === 0 ? [] : masking.findAfterChange(result));
    for (const span of restored) {
      const cover = coverOf(span);
      if (cover === undefined || cover.start > span.start || cover.end < span.end) throw exposedMask(span.name);
    }
    return result;
  }

  return { text, quote, restore };
}

function foreignMask(mask: string): Error {
  return new Error(
    `Nothing was written, since ${mask} stands for no secret in this file. A mask keeps a value only in the file that ` +
      'holds it: read that again and copy the mask exactly. To put the value elsewhere, use a command that copies it, or ask the user.',
  );
}

function exposedMask(mask: string): Error {
  return new Error(
    `Nothing was written, since the secret behind ${mask} would no longer be masked there. ` +
      'Keep it whole, under a name with KEY, TOKEN, SECRET or PASSWORD in it, or ask the user to make this change.',
  );
}
