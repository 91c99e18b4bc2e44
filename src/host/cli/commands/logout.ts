import fs from 'node:fs';
import { Command } from '@oclif/core/command';
import { findWorkspace } from '../../config/workspace.ts';
import { findCredentials } from '../../model/auth/credentials.ts';
import { changeLogin } from '../../model/auth/login-store.ts';
import { loginFile } from '../../model/auth/stored-login.ts';

export default class LogoutCommand extends Command {
  static override summary = 'Remove the stored API key or login';
  static override examples = ['claw logout'];

  async run(): Promise<void> {
    await this.parse(LogoutCommand);
    const workspace = findWorkspace(process.cwd(), process.env);
    const wasStored = fs.existsSync(loginFile(workspace.stateDir));
    if (wasStored) await changeLogin(workspace.stateDir, async () => undefined);
    console.log(wasStored ? 'Removed the stored login.' : 'No login is stored.');
    const remaining = findCredentials(workspace);
    if (remaining !== undefined) console.log(`claw will still use ${remaining.source} from the environment.`);
  }
}
