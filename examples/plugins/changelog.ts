// A plugin that writes: it takes an option, previews its change for the approval, and returns a diff.
import fs from 'node:fs';
import path from 'node:path';
import { definePlugin, defineTool, type Context, type View } from 'claw-code/sdk';
import * as z from 'zod';

const UNRELEASED = /^## \[?unreleased/i;

const optionsSchema = z.object({ file: z.string().default('CHANGELOG.md') });
const inputSchema = z.object({
  kind: z.enum(['Added', 'Changed', 'Deprecated', 'Removed', 'Fixed', 'Security']),
  text: z.string().regex(/^.+$/, 'expected one line'),
});

/** Where the entry goes, with the headings that it still needs. */
function insertion(lines: string[], { kind, text }: z.infer<typeof inputSchema>): { at: number; added: string[] } {
  const nextRelease = (from: number): number => {
    const index = lines.findIndex((line, at) => at >= from && line.startsWith('## '));
    return index === -1 ? lines.length : index;
  };
  const start = lines.findIndex((line) => UNRELEASED.test(line));
  const end = nextRelease(start + 1);
  const heading =
    start === -1 ? -1 : lines.findIndex((line, at) => at > start && at < end && line.trim() === `### ${kind}`);
  if (heading !== -1) return { at: heading + (lines[heading + 1] === '' ? 2 : 1), added: [`- ${text}`] };
  const before = [...(lines[end - 1] ? [''] : []), ...(start === -1 ? ['## Unreleased', ''] : [])];
  return { at: end, added: [...before, `### ${kind}`, '', `- ${text}`, ...(end < lines.length ? [''] : [])] };
}

function plan(
  input: z.infer<typeof inputSchema>,
  { root, options }: Context,
): { file: string; text: string; diff: View } {
  const file = path.resolve(root, optionsSchema.parse(options).file);
  const old = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '# Changelog\n';
  const newline = old.includes('\r\n') ? '\r\n' : '\n';
  const lines = old.replace(/\r?\n$/, '').split(newline);
  const { at, added } = insertion(lines, input);
  const patch = [`@@ -${at},0 +${at + 1},${added.length} @@`, ...added.map((line) => `+${line}`), ''].join('\n');
  const text = lines.toSpliced(at, 0, ...added).join(newline) + newline;
  return { file, text, diff: { type: 'diff', path: path.relative(root, file), patch } };
}

export default definePlugin({
  name: 'changelog',
  apiVersion: 1,
  optionsSchema,
  tools: [
    defineTool({
      name: 'changelog_add',
      description: 'Add an entry under Unreleased in the changelog, in the Keep a Changelog format.',
      inputSchema,
      requiredPermission: 'workspace-write',
      preview: async (input, context) => [plan(input, context).diff],
      run(input, context) {
        const { file, text, diff } = plan(input, context);
        fs.writeFileSync(file, text);
        return { content: `Added to ${path.basename(file)} under ${input.kind}.`, details: diff };
      },
    }),
  ],
});
