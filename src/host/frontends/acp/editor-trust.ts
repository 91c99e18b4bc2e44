import type * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { unlessAborted } from '../../../lib/async/abort.ts';
import { fenced } from '../../../lib/text/backticks.ts';
import type { Host } from '../../../sdk/index.ts';
import type { Editor } from './editor-prompter.ts';

const yes = z.object({ action: z.literal('accept'), content: z.object({ trust: z.literal(true) }) });

/**
 * Asks for trust before a session's first prompt. Only a form will do: an editor may be set to grant every permission
 * request unseen.
 */
export function trustQuestion(host: Host, editor: Editor): (signal: AbortSignal) => Promise<void> {
  let isDue = host.interactive && Boolean(editor.capabilities.elicitation?.form);
  return async (signal) => {
    const { pending } = host.settings.trust();
    if (!isDue || pending.length === 0) return;
    const reply = await unlessAborted(sendForm(editor, pending, signal), signal).catch(() => undefined);
    isDue = signal.aborted;
    if (yes.safeParse(reply).success) await grantTrust(host);
  };
}

function sendForm({ connection, sessionId }: Editor, pending: string[], signal: AbortSignal): Promise<unknown> {
  const params: acp.CreateElicitationRequest = {
    mode: 'form',
    sessionId,
    message: `With your trust, this project's settings would:\n\n${fenced(pending.join('\n'))}`,
    requestedSchema: {
      type: 'object',
      properties: { trust: { type: 'boolean', title: 'Trust this project', default: false } },
    },
  };
  return connection.client.request('elicitation/create', params, { cancellationSignal: signal });
}

async function grantTrust({ settings, plugins, workspace, notify }: Host): Promise<void> {
  await settings.grantTrust();
  await plugins.reload();
  // A session reads its environment once.
  const isEnvStale = Object.entries(settings.get().env ?? {}).some(([name, value]) => workspace.env[name] !== value);
  notify('info', `This project is trusted.${isEnvStale ? ' Its "env" takes effect in a new thread.' : ''}`);
}
