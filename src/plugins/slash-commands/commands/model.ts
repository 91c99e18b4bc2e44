import * as z from 'zod';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineCommand, type Choice, type Context, type Host } from '../../../sdk/index.ts';
import { MODEL_QUESTION, modelChoice } from '../models.ts';
import { pick } from '../pick.ts';

export default defineCommand({
  name: 'model',
  description: 'Choose the model for this session',
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ name: z.string().regex(/^\S+$/, 'must be one word').optional() }),
  async run({ name }, context) {
    const { host } = context;
    if (name === undefined) return choose(await listed(host), context);
    try {
      return use(name, host);
    } catch (error) {
      const matches = (await listed(host)).filter(({ value }) => value.toLowerCase().includes(name.toLowerCase()));
      if (matches.length === 0) throw error;
      return choose(matches, context);
    }
  },
});

/** The current model comes first. */
async function listed({ model }: Host): Promise<Choice[]> {
  const usable = await model.available();
  const current = model.current();
  const others = usable.filter(({ id }) => id !== current.id);
  return [
    modelChoice(usable.find(({ id }) => id === current.id) ?? current, true),
    ...others.map((each) => modelChoice(each)),
  ];
}

function choose(choices: Choice[], context: Context): ReturnType<typeof pick> {
  const usage = '/model <name>. Prices are for a million tokens in/out.';
  return pick(
    { question: MODEL_QUESTION, searchable: true, choices, usage, onPick: (id) => use(id, context.host) },
    context,
  );
}

function use(name: string, host: Host): string {
  const aliases = host.model.known().flatMap(({ alias }) => alias ?? []);
  // Any other name is taken as it is, since a server may have models that claw has not heard of.
  const alias = nearest(name.toLowerCase(), aliases);
  if (alias !== undefined && alias !== name.toLowerCase() && /^[a-z]+$/i.test(name)) {
    throw new Error(`"${name}" is not a model. Did you mean ${alias}?`);
  }
  host.model.use(alias === name.toLowerCase() ? alias : name);
  return [`This session now uses ${host.model.current().id}.`, host.model.missingCredentials() ?? []].flat().join('\n');
}
