import * as z from 'zod';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineCommand, type Host } from '../../../sdk/index.ts';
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
    if (name !== undefined) return use(name, host);
    const usable = await host.model.available();
    const current = host.model.current();
    const models = [
      usable.find(({ id }) => id === current.id) ?? current,
      ...usable.filter(({ id }) => id !== current.id),
    ];
    const choices = models.map((model, index) => modelChoice(model, index === 0));
    return pick(
      {
        question: MODEL_QUESTION,
        searchable: true,
        choices,
        usage: '/model <name>. Prices are for a million tokens in/out.',
        onPick: (id) => use(id, host),
      },
      context,
    );
  },
});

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
