import * as z from 'zod';
import { defineCommand, type Choice, type Context, type ModelInfo, type ProviderInfo } from '../../../sdk/index.ts';
import { MODEL_QUESTION, modelChoice } from '../models.ts';

export default defineCommand({
  name: 'login',
  description: "Store a provider's API key, or choose a local server",
  requiredPermission: 'read-only',
  argsSchema: z.object({ provider: z.string().toLowerCase().optional() }),
  async run({ provider: named }, context) {
    const { model } = context.host;
    const providers = model.providers();
    if (named !== undefined && !providers.some(({ name }) => name === named)) {
      throw new Error(`That is not a provider. Name one of: ${providers.map(({ name }) => name).join(', ')}.`);
    }
    const usable = await model.available();
    const name = named ?? (await chooseProvider(providers, usable, context));
    const provider = providers.find((each) => each.name === name);
    if (provider === undefined)
      return model.missingCredentials() ?? 'Run /login <provider>, or "claw login <provider>".';
    // With nothing that works yet, a provider that is ready was chosen in order to use it.
    const isReady =
      usable.some((each) => providerOf(each) === name) &&
      (provider.isLocal || (named === undefined && model.missingCredentials() !== undefined));
    if (isReady) return chooseModel(provider, usable, context);
    if (provider.isLocal) {
      throw new Error(
        `${name} lists no models at ${provider.host}. Start it and give it a model. If it wants a key, run "claw login ${name}". Beside a gateway, add "providers": {"${name}":{}} to your settings.`,
      );
    }

    const [key] = (await context.ask({ text: `API key for ${name} (${provider.host})`, secret: true })) ?? [];
    if (!key) return `No key was stored. In a shell, "claw login ${name}" asks for one.`;
    const stored = await model.storeKey(provider.name, key);
    if (providerOf(model.current()) === name) return stored;
    return `${stored}\n${await chooseModel(provider, await model.available(), context)}`;
  },
});

/** The provider that the person named comes first, and then what works already. A local server is offered only if it answers. */
async function chooseProvider(
  providers: ProviderInfo[],
  usable: ModelInfo[],
  { ask, host }: Context,
): Promise<string | undefined> {
  const working = new Set(usable.map(providerOf));
  const current = host.model.current();
  const rank = ({ name }: ProviderInfo): number =>
    name === current.provider && current.id !== current.name ? 2 : Number(working.has(name));
  const choices = providers
    .filter(({ name, isLocal }) => !isLocal || working.has(name))
    .toSorted((a, b) => rank(b) - rank(a))
    .map(({ name, host: address, keySource }): Choice => {
      const keyless = working.has(name) ? `answers at ${address}` : 'enter a key';
      const description = keySource ? `has a key in ${keySource}` : keyless;
      return { value: name, label: name, description };
    });
  const lead = host.model.missingCredentials() === undefined ? '' : `claw has no key for ${host.model.current().id}. `;
  return (await ask({ text: `${lead}Which provider?`, choices, searchable: true }))?.[0];
}

/** The choice is saved only if the next start would otherwise have no key again. */
async function chooseModel({ name }: ProviderInfo, usable: ModelInfo[], { ask, host }: Context): Promise<string> {
  const choices = usable.filter((each) => providerOf(each) === name).map((each) => modelChoice(each));
  const [id] =
    (choices.length > 1 ? await ask({ text: MODEL_QUESTION, choices, searchable: true }) : [choices[0]?.value]) ?? [];
  if (id === undefined) return 'Choose a model with /model.';
  const savesDefault = host.model.missingCredentials() !== undefined;
  host.model.use(id);
  if (!savesDefault) return `This session now uses ${id}.`;
  await host.settings.set('user', 'model', id);
  return `claw now uses ${id}, and has saved it as your "model" setting. "claw doctor --live" tries it.`;
}

/** A gateway takes the place of the Claude API, and its key. */
function providerOf({ id, name, provider }: ModelInfo): string {
  return id === name ? 'anthropic' : provider;
}
