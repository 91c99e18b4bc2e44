import { textsIn } from '../../lib/schema/field-paths.ts';
import { shorten } from '../../lib/text/strings.ts';
import type { JsonObject, ToolManifest } from '../../sdk/index.ts';

const MAX_LENGTH = 200;

/** A call's subject, for a person: its command, job, URL or written paths, or else its first text field and where it looks. */
export function summarizeCall(input: JsonObject, manifest: ToolManifest | undefined, cwd: string): string {
  const nearby = (file: string): string =>
    `${file}/`.startsWith(`${cwd}/`) ? file.slice(cwd.length).replace(/^\/+/, '') || '.' : file;
  const textIn = (fields: (string | undefined)[]): string | undefined =>
    fields.map((field) => input[field ?? '']).find((value) => typeof value === 'string');
  const { command, job, url, writes = [], reads = [] } = manifest?.access ?? {};
  const whole = textIn([command, url]);
  const jobId = input[job ?? ''];
  if (whole === '' && typeof jobId === 'number') return `job ${jobId}`;
  if (whole !== undefined) return whole;
  const written = textsIn(input, writes);
  if (written.length > 0) return written.map(nearby).join(', ');
  const required = manifest?.inputSchema.required;
  const subject =
    textIn([
      ...(Array.isArray(required) ? required.filter((field) => typeof field === 'string') : []),
      ...Object.keys(input),
    ]) ?? '';
  const place = textIn(reads);
  if (place === subject) return nearby(place);
  const short = shorten(subject, MAX_LENGTH);
  return place === undefined ? short : `${short} in ${nearby(place)}`;
}
