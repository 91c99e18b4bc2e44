// The control requests that claw serves.
import * as z from 'zod';
import { valueText } from '../../../lib/json.ts';
import { EFFORTS, type JsonObject } from '../../../sdk/index.ts';
import { jsonObject, parsed } from './channel.ts';
import { describeContext, describeModels, describeSession } from './descriptions.ts';
import type { Program } from './program.ts';
import { rewindFiles } from './rewind-files.ts';

type Answer = object | void | Promise<object | void>;
type Handler = (program: Program, request: JsonObject) => Answer;

function taking<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (program: Program, request: z.output<z.ZodObject<Shape>>) => Answer,
): Handler {
  return (program, request) => run(program, parsed(z.object(shape), request, 'The request'));
}

const noMode = z.never('use setPermissionMode to change the mode').optional();
const appliedSettings = z.object({
  model: z.string().nullish(),
  effortLevel: z.enum(EFFORTS).nullish(),
  permissionMode: noMode,
  permissions: z.object({ defaultMode: noMode }).nullish(),
});

const HANDLERS: Record<string, Handler> = {
  initialize: ({ host }) => describeSession(host),
  list_models: ({ host }) => ({ models: describeModels(host) }),
  get_context_usage: ({ host }) => describeContext(host),

  interrupt: taking({ cancel_queued: z.boolean().nullish() }, ({ turns }, request) => {
    turns.interruptOldest();
    const cancelled = request.cancel_queued ? turns.queued().filter((uuid) => turns.cancel(uuid)) : undefined;
    return { still_queued: turns.queued(), cancelled };
  }),
  cancel_async_message: taking({ message_uuid: z.string() }, ({ turns }, request) => ({
    cancelled: turns.cancel(request.message_uuid),
  })),
  rewind_files: taking({ user_message_id: z.string(), dry_run: z.boolean().nullish() }, (program, request) =>
    rewindFiles(program, request.user_message_id, request.dry_run === true),
  ),

  set_model: taking({ model: z.string().nullish() }, (program, { model }) => useModel(program, model)),
  set_permission_mode: taking({ mode: z.string() }, ({ modes }, { mode }) => {
    modes.set(mode);
    return { mode: modes.name };
  }),
  apply_flag_settings: taking({ settings: jsonObject }, async (program, { settings }) => {
    const { host } = program;
    const { model, effortLevel } = parsed(appliedSettings, settings, 'The request');
    await program.settings.change(host, (live) => {
      // A null takes its key out again.
      const entries = Object.entries({ ...live.applied, ...settings });
      live.applied = Object.fromEntries(entries.filter(([, value]) => value !== null));
    });
    // The flags for these two would outrank the layer.
    if (model !== undefined) useModel(program, model);
    if (effortLevel !== undefined) host.model.setEffort(effortLevel ?? undefined);
  }),

  mcp_status: async ({ servers }) => ({ mcpServers: await servers.statuses() }),
  mcp_reconnect: taking({ serverName: z.string() }, ({ servers }, request) => servers.reconnect(request.serverName)),
  mcp_message: taking({ server_name: z.string(), message: jsonObject }, ({ servers }, request) =>
    servers.receive(request.server_name, request.message),
  ),
  mcp_set_servers: taking({ servers: z.record(z.string(), jsonObject) }, async ({ servers }, request) => {
    const changes = await servers.replace(request.servers);
    await servers.settled(new AbortController().signal);
    const failed = (await servers.statuses()).filter(({ name, error }) => error && name in request.servers);
    return { ...changes, errors: Object.fromEntries(failed.map(({ name, error }) => [name, error])) };
  }),
};

export function answer(program: Program, request: JsonObject): Answer {
  const subtype = valueText(request.subtype ?? null);
  const handler = Object.hasOwn(HANDLERS, subtype) ? HANDLERS[subtype] : undefined;
  if (handler === undefined) throw new Error(`claw does not serve the request "${subtype}".`);
  return handler(program, request);
}

function useModel({ host, firstModel }: Program, model: string | null | undefined): void {
  host.model.use(model && model !== 'default' ? model : firstModel);
}
