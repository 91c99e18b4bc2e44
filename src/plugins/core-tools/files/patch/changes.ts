// What a patch is parsed into. Hooks see each change as a call of write_file or edit_file, so it has their fields.
import * as z from 'zod';

const path = z.string().min(1);

const wholeFile = z.strictObject({
  path,
  /** Empty for a file that is deleted or moved. */
  content: z.string(),
  deleted: z.boolean().optional(),
  /** A move is the deletion of one path, and then a change that names it here. */
  moved_from: path.optional(),
});

const hunk = z.strictObject({
  path,
  /** Whole lines, with their line breaks. */
  old_string: z.string(),
  new_string: z.string(),
  /** Hunks of one section are placed together, in the text that earlier sections left. */
  section: z.int().optional(),
  /** Texts that come before it in the file, the outermost first. */
  after: z.array(z.string()).optional(),
  /** The number of its first old line, or with none, of the line that it follows. */
  line: z.int().optional(),
  at_end: z.boolean().optional(),
});

export const patchChanges = z.strictObject({ changes: z.array(z.union([wholeFile, hunk])).min(1) });

export type WholeFileChange = z.infer<typeof wholeFile>;
export type PatchHunk = z.infer<typeof hunk>;
export type PatchChange = WholeFileChange | PatchHunk;
export type PatchChanges = z.infer<typeof patchChanges>;
