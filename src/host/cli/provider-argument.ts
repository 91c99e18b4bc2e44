import type { Settings, Workspace } from '../../sdk/index.ts';
import { allProviders, findProvider, type NamedProvider } from '../routes/named-provider.ts';
import { UsageError } from './usage-error.ts';

/** The provider that `claw login` or `claw logout` names, or none for `anthropic`. A wrong word is not shown, since it may be a key. */
export function providerArgument(words: unknown[], { env }: Workspace, settings: Settings): NamedProvider | undefined {
  const name = words.join(' ').toLowerCase();
  if (name === '' || name === 'anthropic') return undefined;
  const provider = findProvider(name, env, settings);
  if (provider !== undefined) return provider;
  const names = ['anthropic', ...allProviders(env, settings).map((each) => each.name)];
  throw new UsageError(
    `That is not a provider. Name one of: ${names.join(', ')}.\nA key on the command line would stay in your shell history. Run "claw login" and type it, or pipe it in.`,
  );
}
