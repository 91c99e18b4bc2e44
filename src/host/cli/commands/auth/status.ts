import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { EXIT_CODES } from '../../../frontends/exit.ts';
import { authStatus, type AuthStatus } from '../../../model/auth/status.ts';
import { DEFAULT_MODEL } from '../../../model/index.ts';
import { openProject } from '../../../session/project.ts';

const METHODS: Record<AuthStatus['method'], string> = {
  api_key: 'an API key',
  token: 'a bearer token',
  api_key_and_token: 'an API key and a bearer token',
  oauth: 'an OAuth login',
  cloud: "the cloud's own",
  none: 'none',
};

export default class AuthStatusCommand extends Command {
  static override summary = 'Show which provider and credentials are in use, and fail if there are none';
  static override examples = ['claw auth status', 'claw auth status --json'];
  static override flags = {
    model: Flags.string({ char: 'm', summary: 'The model whose provider to show' }),
    json: Flags.boolean({ summary: 'Print JSON' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(AuthStatusCommand);
    const { workspace, config } = await openProject({});
    const status = authStatus(flags.model ?? config.get().model ?? DEFAULT_MODEL, workspace, config.get());
    if (!status.ready) process.exitCode = EXIT_CODES.error;
    if (flags.json) return console.log(JSON.stringify(status, null, 2));
    console.log(`Provider: ${status.provider}${status.host ? ` (${status.host})` : ''}`);
    console.log(`Credentials: ${METHODS[status.method]}${status.source ? `, from ${status.source}` : ''}`);
    if (status.note !== undefined) console.log(`\n${status.note}`);
  }
}
