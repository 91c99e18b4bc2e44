import * as z from 'zod';

const edit = z.object({
  path: z.string().optional(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

export const editInput = edit
  .partial()
  .extend({ edits: z.array(edit).optional() })
  .superRefine((input, context) => {
    const { edits = [] } = input;
    const fault = (path: (string | number)[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    if (edits.length === 0) {
      if (!input.path) fault(['path'], 'missing');
      for (const field of ['old_string', 'new_string'] as const)
        if (input[field] === undefined) fault([field], 'missing');
    } else if (input.old_string || input.new_string) fault(['edits'], 'move old_string and new_string into this list');
    for (const [index, { path = input.path }] of edits.entries()) if (!path) fault(['edits', index, 'path'], 'missing');
  });

export type EditInput = z.infer<typeof editInput>;
