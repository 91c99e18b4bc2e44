import type { PermissionLevel } from '../../sdk/index.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import type { ProcessesOptions } from '../sandbox/options.ts';
import { Sandboxes } from '../sandbox/sandboxes.ts';
import { ConfinedShell } from './confined-shell.ts';

export type ConfinedLevel = Exclude<PermissionLevel, 'danger-full-access'>;

export interface Confinement {
  sandboxes: Sandboxes;
  shells: Record<ConfinedLevel, ConfinedShell>;
}

export function createConfinement(options: ProcessesOptions, supervisor: Supervisor): Confinement {
  const sandboxes = new Sandboxes(options, supervisor);
  const shell = (level: ConfinedLevel): ConfinedShell =>
    new ConfinedShell(options.workspace, sandboxes, supervisor.keeper, () => options.boundary(level));
  return { sandboxes, shells: { 'read-only': shell('read-only'), 'workspace-write': shell('workspace-write') } };
}
