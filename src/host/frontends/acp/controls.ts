import * as acp from '@agentclientprotocol/sdk';
import { EFFORTS, PERMISSION_MODES, type Host, type PermissionMode } from '../../../sdk/index.ts';

const MODES: Record<PermissionMode, { name: string; description: string }> = {
  'read-only': { name: 'Read only', description: 'Reads and plans, and changes nothing' },
  'workspace-write': { name: 'Workspace', description: 'Works in the project, and asks for anything wider' },
  prompt: { name: 'Ask first', description: 'Asks before each edit and command' },
  'danger-full-access': { name: 'Full access', description: 'No sandbox, and asks only where a rule says so' },
  allow: { name: 'Allow all', description: 'No sandbox and no questions; only deny rules hold' },
};
const DEFAULT_EFFORT = 'default';

export function modeState(host: Host): acp.SessionModeState {
  const availableModes = Object.entries(MODES).map(([id, mode]) => ({ id, ...mode }));
  return { currentModeId: host.permissions.mode(), availableModes };
}

/** The selectors that an editor shows beside the prompt. */
export function configOptions(host: Host): acp.SessionConfigOption[] {
  const { mode, effort } = host.conversation.status();
  const model = host.model.current().id;
  const named = (values: string[]): acp.SessionConfigSelectOption[] => values.map((value) => ({ value, name: value }));
  const modes = Object.entries(MODES).map(([value, labels]) => ({ value, ...labels }));
  const models = named([...new Set([model, ...host.model.known().map(({ id }) => id)])]);
  return [
    { type: 'select', id: 'mode', name: 'Mode', category: 'mode', currentValue: mode, options: modes },
    { type: 'select', id: 'model', name: 'Model', category: 'model', currentValue: model, options: models },
    {
      type: 'select',
      id: 'effort',
      name: 'Effort',
      category: 'thought_level',
      currentValue: effort ?? DEFAULT_EFFORT,
      options: named([DEFAULT_EFFORT, ...EFFORTS]),
    },
  ];
}

export function setControl(host: Host, id: string, value: string): void {
  const control = oneOf('option', ['mode', 'model', 'effort'], id);
  if (control === 'mode') return host.permissions.setMode(oneOf('mode', PERMISSION_MODES, value));
  if (control === 'model') return host.model.use(value);
  const effort = oneOf('effort', [DEFAULT_EFFORT, ...EFFORTS], value);
  host.model.setEffort(effort === DEFAULT_EFFORT ? undefined : effort);
}

function oneOf<const T extends string>(kind: string, known: readonly T[], value: string): T {
  const found = known.find((name) => name === value);
  if (found !== undefined) return found;
  throw acp.RequestError.invalidParams(undefined, `there is no ${kind} "${value}". Use one of: ${known.join(', ')}.`);
}

export function availableCommands(host: Host): acp.AvailableCommand[] {
  // An editor closes a session itself.
  const commands = host.tools.commands().filter(({ name }) => name !== 'exit');
  return commands.map(({ name, description, argumentHint, argsSchema }) => {
    const hint = argumentHint ?? Object.keys(argsSchema.properties ?? {}).join(' ');
    return { name, description, ...(hint && { input: { hint } }) };
  });
}
