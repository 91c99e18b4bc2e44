import type { JsonObject } from '../../../lib/json.ts';
import type { Schema } from '../../../lib/schema/types.ts';
import { validate } from '../../../lib/schema/validate.ts';
import type {
  CommandOutput,
  Context,
  HookEvent,
  HookInputs,
  HookReply,
  Plugin,
  ToolContext,
  ToolOutput,
  View,
} from '../../../sdk/index.ts';

/** A request to run some of a plugin's code, as plain data that can cross to a thread or a process. */
export type Job =
  /** With `unparsed`, the inputs have been checked against the JSON Schema only. */
  | { kind: 'run' | 'preview'; tool: string; inputs: JsonObject[]; unparsed?: boolean }
  | { kind: 'command'; command: string; args: JsonObject; usage: string }
  | { kind: 'hook'; event: HookEvent; input: HookInputs[HookEvent] };

/** The field that is set follows the job's kind. */
export interface JobResult {
  outputs?: ToolOutput[];
  views?: View[];
  command?: CommandOutput;
  reply?: HookReply;
}

/** Only a tool's job has the fields of a ToolContext. */
export type JobContext = Context & Partial<ToolContext>;

export async function runJob(plugin: Plugin, job: Job, context: JobContext): Promise<JobResult> {
  if (job.kind === 'hook') {
    const hook = plugin.hooks?.[job.event] as ((input: unknown, context: Context) => HookReply | undefined) | undefined;
    return { reply: await Promise.resolve(hook?.(job.input, context)) };
  }
  if (job.kind === 'command') {
    const command = partNamed(plugin.commands, job.command);
    const args = command.argsSchema ? await parsed(command.argsSchema, job.args, `Usage: ${job.usage}.`) : job.args;
    const output = await command.run(args, context);
    return { command: typeof output === 'string' ? { views: [{ type: 'markdown', text: output }] } : output };
  }

  const tool = partNamed(plugin.tools, job.tool);
  const toolContext = context as ToolContext;
  const parse = (input: JsonObject): Promise<JsonObject> => parsed(tool.inputSchema, input, 'Invalid input.');
  const inputs = job.unparsed ? await Promise.all(job.inputs.map(parse)) : job.inputs;
  const [first = {}] = inputs;
  if (job.kind === 'preview') return { views: await tool.preview?.(first, toolContext) };
  const outputs =
    inputs.length > 1 && tool.runMany ? await tool.runMany(inputs, toolContext) : [await tool.run(first, toolContext)];
  return { outputs: outputs.map(toToolOutput) };
}

export function partNamed<Part extends { name: string }>(parts: Part[] | undefined, name: string): Part {
  const part = parts?.find((candidate) => candidate?.name === name);
  if (part === undefined) throw new Error(`${name} is no longer in its plugin. Run /reload.`);
  return part;
}

export async function parsed(schema: Schema, input: JsonObject, lead: string): Promise<JsonObject> {
  const result = await validate(schema, input);
  if (!result.ok) throw new Error(`${lead} ${result.problem}`);
  return result.input;
}

function toToolOutput(output: string | ToolOutput | undefined): ToolOutput {
  if (output === undefined || typeof output === 'string') return { content: output ?? '' };
  if (typeof output?.content === 'string' || Array.isArray(output?.content)) return output;
  throw new Error('The tool ran, but returned neither a string nor { content }.');
}
