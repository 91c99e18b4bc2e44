import * as z from 'zod';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineCommand, type Choice, type Host, type ModelInfo } from '../../../sdk/index.ts';
import { count } from '../format.ts';
import { pick } from '../pick.ts';

export default defineCommand({
  name: 'model',
  description: 'Choose the model for this session',
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ name: z.string().regex(/^\S+$/, 'must be one word').optional() }),
  run({ name }, context) {
    const { host } = context;
    if (name !== undefined) return use(name, host);
    const current = host.model.current();
    const models = [current, ...host.model.known().filter(({ id }) => id !== current.id)];
    const choices = models.map((model) => choiceOf(model, model === current));
    return pick(
      {
        question: 'Which model? Prices are for a million tokens.',
        choices,
        usage: '/model <name>. Prices are for a million tokens.',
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
  return `This session now uses ${host.model.current().id}.`;
}

function choiceOf({ id, alias, contextWindow, price }: ModelInfo, isCurrent: boolean): Choice {
  const facts = [
    isCurrent && 'current',
    alias,
    `${count(contextWindow)} tokens`,
    price && `$${price.input.toFixed(2)} in, $${price.output.toFixed(2)} out`,
  ];
  return { value: id, label: id, description: facts.filter(Boolean).join(' · ') };
}
