import * as z from 'zod';

const multiline = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);

const output = z.object({
  text: multiline.optional(),
  data: z.looseObject({ 'text/plain': multiline.optional() }).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).catch([]),
});

const cell = z.object({
  id: z.string().optional(),
  cell_type: z.string(),
  source: multiline,
  outputs: z.array(output).optional(),
});

const notebook = z.object({ nbformat: z.literal(4), nbformat_minor: z.number().default(0), cells: z.array(cell) });

export type Output = z.infer<typeof output>;
export type Cell = z.infer<typeof cell>;
export type Notebook = z.infer<typeof notebook>;

/** The parts of a notebook that claw uses, or undefined if the text is not nbformat 4. */
export function parseNotebook(text: string): Notebook | undefined {
  try {
    return notebook.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Cells have ids only from nbformat 4.5 on. */
export function nameOf({ id }: Cell, index: number): string {
  return id ?? `cell-${index}`;
}
