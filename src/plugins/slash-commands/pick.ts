import type { Choice, CommandOutput, Context } from '../../sdk/index.ts';

export interface PickOptions {
  question: string;
  choices: Choice[];
  searchable?: boolean;
  /** How to choose without a picker, as in `/model <name>`. */
  usage: string;
  onPick: (value: string) => CommandOutput | string | Promise<CommandOutput | string>;
}

/** Lets the person choose. With nobody to ask, it lists the choices. */
export async function pick(
  { question, choices, searchable, usage, onPick }: PickOptions,
  context: Context,
): Promise<CommandOutput | string> {
  const [value] = (await context.ask({ text: question, choices, searchable })) ?? [];
  if (value !== undefined) return onPick(value);
  if (context.host.interactive) return {};
  const rows = choices.map(({ label, description = '' }) => [label, description]);
  return { views: [{ type: 'table', title: `Choose with ${usage}`, rows }] };
}
