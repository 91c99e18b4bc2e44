import type { ChildSandbox, Workspace } from '../../../sdk/index.ts';
import type { Boundary } from '../../permissions/contract.ts';
import type { Keeper } from '../keeper.ts';
import type { NetworkAccess } from '../network/access.ts';
import type { Launch } from '../supervisor.ts';
import type { OwnFolders, RuleMaker } from './file-rules.ts';

export interface EnclosureRequest {
  workspace: Workspace;
  launch: Launch;
  boundary(): Boundary;
  rules: RuleMaker;
  folders: OwnFolders;
  /** Absent when there is to be no network at all. */
  network: NetworkAccess | undefined;
  /** Whether an empty folder is to stand in for the project's root. See empty-root.ts. */
  emptyRoot?: boolean;
  keeper: Keeper;
  /** Tells the model what was blocked or undone. */
  note(sentence: string): void;
  /** Registers what to do once the process has ended, or has failed to start. */
  onEnd(release: () => void | Promise<void>): void;
}

/** One system's way to confine a process. */
export interface Enclosure {
  /** Starts the program inside. */
  launch: Launch;
  /** Settles once the network is there. */
  connected: Promise<void>;
  /** Whether what it guards is still what was there when it was planned. */
  isIntact(): boolean;
  refresh: ChildSandbox['refresh'];
}
