import type { ChildSandbox, Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import type { Launch } from '../processes/supervisor.ts';
import type { FileRuleBuilder } from './file-rules.ts';
import type { Layers } from './layers.ts';
import type { NetworkAccess } from './network/access.ts';
import type { OverlayMethod } from './overlays.ts';

export interface SandboxRequest {
  workspace: Workspace;
  launch: Launch;
  boundary(): Boundary;
  rules: FileRuleBuilder;
  /** Holds the sandbox's pipes and sockets. It can read this folder, and claw can write it. */
  runFolder: string;
  /** Whether the sandbox's own /dev/shm, which is only memory, can be written. */
  sharedMemory: boolean;
  /** The caches to show copy-on-write, and the folders that hold their changes. */
  overlays?: { folders: string[]; layers: Layers; method: OverlayMethod };
  /** Absent when there is to be no network at all. */
  network: NetworkAccess | undefined;
  /** Registers what to do once the process has ended, or has failed to start. */
  onEnd(release: () => void | Promise<void>): void;
}

/** One system's way to confine a process. */
export interface SandboxLaunch {
  /** Starts the program inside. */
  launch: Launch;
  /** Settles once the network is there. */
  connected: Promise<void>;
  /** Whether what it guards is still what was there when it was planned. */
  isIntact(): boolean;
  refresh: ChildSandbox['refresh'];
}
