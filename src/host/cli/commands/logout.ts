import fs from 'node:fs';
import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { findWorkspace } from '../../config/workspace.ts';
import { findCredentials } from '../../model/auth/credentials.ts';
import { changeLogin } from '../../model/auth/login-store.ts';
import { findKey } from '../../model/auth/provider-key.ts';
import { loginFile } from '../../routes/login-file.ts';
import { findProvider } from '../../routes/named-provider.ts';

export default class LogoutCommand extends Command {
  static override summary = "Remove a provider's stored API key or login";
  static override examples = ['claw logout', 'claw logout openai'];
  static override args = { provider: Args.string({ description: 'By default anthropic', ignoreStdin: true }) };

  async run(): Promise<void> {
    const { args } = await this.parse(LogoutCommand);
    const name = args.provider?.toLowerCase() ?? 'anthropic';
    // The settings are not read, so that a key can be removed after its provider has been.
    const workspace = findWorkspace(process.cwd(), process.env);
    const wasStored = /^[\w-]+$/.test(name) && fs.existsSync(loginFile(workspace.stateDir, name));
    if (wasStored) await changeLogin(workspace.stateDir, async () => undefined, name);
    console.log(wasStored ? 'Removed the stored login.' : 'No login is stored.');
    const provider = findProvider(name, workspace.env, {});
    const remaining = name === 'anthropic' ? findCredentials(workspace) : provider && findKey(provider, workspace);
    if (remaining !== undefined) console.log(`claw will still use ${remaining.source} from the environment.`);
  }
}
