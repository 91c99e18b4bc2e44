import * as z from 'zod';
import { isObject } from '../../../../lib/json.ts';
import { messageOf } from '../../../../sdk/index.ts';
import { patchChanges, type PatchChanges } from './changes.ts';
import { parsePatch } from './parse.ts';

const patchText = z.object({ input: z.string() }).transform(({ input }, context): PatchChanges => {
  try {
    return { changes: parsePatch(input) };
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

/**
 * The model is shown the text form. Rules, hooks, undo and the run all get the changes that it is parsed into, so they
 * cannot disagree on what it touches. Changes are valid input too, since those that a hook rewrites are checked again.
 */
export const patchInput: Pick<typeof patchText, '~standard'> = {
  '~standard': {
    ...patchText['~standard'],
    validate: (given) =>
      (isObject(given) && 'changes' in given ? patchChanges : patchText)['~standard'].validate(given),
  },
};
