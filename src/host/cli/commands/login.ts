import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import {
  SIGN_IN_TIMEOUT_MS,
  signInWithOAuth,
  storeApiKey,
  storedLoginReport,
  type SignInPrompter,
} from '../../model/auth/sign-in.ts';
import { openProject } from '../../session/project.ts';
import { providerArgument } from '../provider-argument.ts';
import { readSecret } from '../read-secret.ts';
import { UsageError } from '../usage-error.ts';

const person: SignInPrompter = { tell: (text) => console.error(text), readSecret };

export default class LoginCommand extends Command {
  static override summary = "Store a provider's API key, or sign in with the OAuth provider in your settings";
  static override examples = [
    'claw login',
    'claw login openai',
    'claw login --api-key < key.txt',
    'claw login --manual',
  ];
  /** The parser's own complaint about a further word would print it, and it is most likely a key. */
  static override strict = false;
  static override args = { provider: Args.string({ description: 'By default anthropic', ignoreStdin: true }) };
  static override flags = {
    'api-key': Flags.boolean({ summary: 'Read a key from the keyboard or stdin, even if "oauth" is set' }),
    manual: Flags.boolean({ summary: 'Open no browser and no port: paste the code', exclusive: ['api-key'] }),
  };

  async run(): Promise<void> {
    const { flags, argv } = await this.parse(LoginCommand);
    const { workspace, config } = await openProject({});
    const provider = providerArgument(argv, workspace, config.get());
    const oauth = provider === undefined ? config.get().oauth : undefined;
    if (config.trust().pending.some((line) => /\b(oauth|providers)\b/.test(line))) {
      person.tell('This project names a provider, which is ignored until you run "claw trust".');
    }
    if (oauth === undefined && flags.manual) throw new UsageError('--manual needs a provider in the "oauth" setting.');
    if (oauth === undefined || flags['api-key']) {
      const question = `API key for ${provider?.name ?? 'anthropic'} (hidden): `;
      await storeApiKey(workspace, provider, await readSecret(question, AbortSignal.timeout(SIGN_IN_TIMEOUT_MS)));
    } else await signInWithOAuth(workspace, { ...oauth, manual: flags.manual }, person);
    console.log(storedLoginReport(workspace, config.get(), provider));
    if (provider !== undefined)
      console.log(`Use it with --model ${provider.name}/<name>, or choose a model with /model.`);
  }
}
