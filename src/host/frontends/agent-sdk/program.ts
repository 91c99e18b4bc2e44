import type { Host } from '../../../sdk/index.ts';
import type { PermissionPrompter, Session } from '../../session/contract.ts';
import { createSession } from '../../session/create-session.ts';
import { diagnose, tell } from '../headless/output.ts';
import { Approvals } from './approvals.ts';
import type { Channel } from './channel.ts';
import { ProgramHooks } from './hooks.ts';
import {
  agentTypesOf,
  ignoredOptions,
  serversOfProgram,
  sessionOptionsOf,
  type Initialization,
  type ProgramFlags,
} from './initialize.ts';
import { McpServers } from './mcp-servers.ts';
import { MessageWriter } from './messages.ts';
import { Modes } from './modes.ts';
import { ProgramSettings } from './program-settings.ts';
import type { Turns } from './turns.ts';

/** A session, with the parts that connect it to the program. */
export interface Program {
  flags: ProgramFlags;
  channel: Channel;
  turns: Turns;
  session: Session;
  host: Host;
  settings: ProgramSettings;
  modes: Modes;
  hooks: ProgramHooks;
  servers: McpServers;
  messages: MessageWriter;
  /** What `setModel()` goes back to. */
  firstModel: string;
}

type Start = Pick<Program, 'flags' | 'channel' | 'turns'>;

export async function openProgram(start: Start, init: Initialization): Promise<Program> {
  const { flags, channel } = start;
  for (const name of ignoredOptions(init)) tell(`The option ${name} has no effect in claw.`);
  const settings = new ProgramSettings(flags, init);
  const options = sessionOptionsOf(flags, init);
  const initial = options.settings?.permissionMode;
  const approvals = Promise.withResolvers<Approvals>();
  const prompter: PermissionPrompter = {
    approve: async (...asked) => (await approvals.promise).approve(...asked),
    ask: async (...asked) => (await approvals.promise).ask(...asked),
  };
  const session = await createSession({
    ...options,
    ...((flags.asksProgram || init.hooks?.PermissionRequest || settings.sandbox) && prompter),
    // As a setting, dontAsk would outlast a switch to the default mode.
    settings: { ...options.settings, permissionMode: initial === 'dontAsk' ? 'default' : initial },
    moreSettings: settings.layers,
  });
  try {
    const { host } = session;
    session.subscribe((event) => diagnose(event, false));
    const program: Program = {
      ...start,
      session,
      host,
      settings,
      modes: new Modes(host, {
        initial,
        mayBypass: flags.mayBypass === true,
        wantsSandbox: settings.sandbox !== undefined,
      }),
      hooks: new ProgramHooks(channel, init.hooks ?? {}, host),
      servers: new McpServers(host, channel, settings),
      messages: new MessageWriter(session, {
        forwardsSubagentText: init.forwardSubagentText === true,
        replaysPrompts: flags.replaysPrompts === true,
      }),
      firstModel: host.model.current().id,
    };
    approvals.resolve(new Approvals(program));
    await prepare(program, init);
    return program;
  } catch (error) {
    await session.close();
    throw error;
  }
}

async function prepare(
  { flags, session, host, settings, hooks, servers }: Program,
  init: Initialization,
): Promise<void> {
  if (settings.sandbox?.failIfUnavailable) {
    const status = await host.shell.sandbox();
    if (!status.available)
      throw new Error(`The program needs a sandbox, and there is none. ${status.reason} ${status.fix}`);
  }
  hooks.register();
  for (const type of agentTypesOf(init)) host.agents.define(type);
  await servers.start(serversOfProgram(flags, init));
  if (flags.resumeAt === undefined) return;
  const position = session.bookmarks.find(flags.resumeAt);
  if (position === undefined)
    throw new Error(`The resumed conversation has no message with the UUID ${flags.resumeAt}.`);
  host.conversation.rewind({ position });
}
