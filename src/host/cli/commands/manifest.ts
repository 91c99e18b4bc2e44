import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../../lib/text/plain-text.ts';
import { UNUSED_STRUCTURED_OUTPUT } from '../../agent/structured-output.ts';
import { diagnose } from '../../frontends/headless/output.ts';
import { compareManifest, describeManifest } from '../manifest.ts';
import { withSession } from '../session-flags.ts';

export default class Manifest extends Command {
  static override summary = 'Print the tools, slash commands and start-up phases as JSON';
  static override examples = ['claw manifest > before.json', 'claw manifest --compare before.json'];
  static override flags = {
    compare: Flags.string({ summary: 'List what was added (+), removed (-) or changed (~) since this manifest' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Manifest);
    const manifest = await withSession({ plugins: [UNUSED_STRUCTURED_OUTPUT] }, (session) => {
      session.subscribe((event) => diagnose(event, false));
      return describeManifest(session.host);
    });
    if (flags.compare === undefined) console.log(JSON.stringify(manifest, undefined, 2));
    else console.log(plainText(compareManifest(manifest, flags.compare).join('\n')) || 'No differences.');
  }
}
