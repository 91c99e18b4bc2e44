import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { signInWithOAuth, storeApiKey, type SignInPrompter } from '../../model/auth/sign-in.ts';
import { overridingLogin } from '../../model/auth/status.ts';
import { loginFile } from '../../model/auth/stored-login.ts';
import { openProject } from '../../session/project.ts';
import { readSecret } from '../read-secret.ts';
import { UsageError } from '../usage-error.ts';

const person: SignInPrompter = { tell: (text) => console.error(text), readSecret };

export default class LoginCommand extends Command {
  static override summary = 'Store an API key, or sign in with the OAuth provider in your settings';
  static override examples = ['claw login', 'claw login --api-key < key.txt', 'claw login --manual'];
  static override strict = false;
  static override flags = {
    'api-key': Flags.boolean({ summary: 'Read a key from the keyboard or stdin, even if "oauth" is set' }),
    manual: Flags.boolean({ summary: 'Open no browser and no port: paste the code', exclusive: ['api-key'] }),
  };

  async run(): Promise<void> {
    const { flags, argv } = await this.parse(LoginCommand);
    // The parser's own complaint would print the word, which is most likely a key.
    if (argv.length > 0) {
      throw new UsageError(
        'A key on the command line would stay in your shell history. Run "claw login" and type it, or pipe it in.',
      );
    }
    const { workspace, config } = await openProject({});
    const { oauth } = config.get();
    if (config.trust().pending.some((line) => /\boauth\b/.test(line))) {
      person.tell('This project names an OAuth provider, which is ignored until you run "claw trust".');
    }
    if (oauth === undefined && flags.manual) throw new UsageError('--manual needs a provider in the "oauth" setting.');
    if (oauth === undefined || flags['api-key']) await storeApiKey(workspace, person);
    else await signInWithOAuth(workspace, { ...oauth, manual: flags.manual }, person);
    console.log(`Saved in ${loginFile(workspace.stateDir)}.`);
    const override = overridingLogin(workspace, config.get());
    if (override !== undefined) console.log(`It is not in use here, because ${override} comes first.`);
  }
}
