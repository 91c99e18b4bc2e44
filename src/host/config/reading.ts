import type { TrustClaim } from '../../sdk/index.ts';
import type { ConfigOptions } from './contract.ts';
import { baselineFiles } from './places.ts';
import { isFallback, takeSnapshot, type Snapshot } from './snapshot.ts';
import type { BaselineStore } from './trust/baseline-store.ts';
import type { Project, ProjectOptions } from './trust/project.ts';

/** One reading of the files. `project` is opened on first need, so that a project with no config loads no more code. */
export interface Reading extends Snapshot {
  project?: Project;
  openProject(): Promise<Project>;
}

export interface ReadRequest extends Pick<ProjectOptions, 'run' | 'consent' | 'reevaluates'> {
  store(): Promise<BaselineStore>;
  claims: Iterable<TrustClaim>;
  earlier?: Reading;
  /** Whether the session has a baseline, which keeps its guards in force. */
  hasBaseline: boolean;
}

export async function read(options: ConfigOptions, request: ReadRequest): Promise<Reading> {
  const { workspace } = options;
  const { earlier, hasBaseline, claims, run, consent, reevaluates } = request;
  const before = earlier && { entries: earlier.admitted, evaluated: earlier.project?.evaluated };
  const reading: Omit<Reading, keyof Snapshot> = {
    async openProject() {
      const [{ openProject }, store] = await Promise.all([import('./trust/project.ts'), request.store()]);
      return (reading.project ??= openProject({ workspace, store, run, consent, reevaluates, earlier: before }));
    },
  };
  const snapshot = await takeSnapshot(options, {
    project: reading.openProject,
    hasBaselines: hasBaseline || baselineFiles(workspace.stateDir).length > 0,
    mayFallBack: !hasBaseline || earlier?.admitted.some(isFallback) === true,
  });
  for (const claim of claims) await (await reading.openProject()).allows(claim);
  await reading.project?.checkRest();
  await reading.project?.save();
  return Object.assign(reading, snapshot);
}
