import type { PermissionMode, SettingsApi } from '../../sdk/index.ts';
import type { Effort } from '../../sdk/effort.ts';
import { DEFAULT_MODEL } from '../model/index.ts';

const DEFAULT_MODE = 'workspace-write';

/** The model, effort and mode. Each follows the settings until the person chooses another for this session. */
export class Choices {
  readonly #settings: SettingsApi;
  readonly #chosen: { model?: string; effort?: Effort; mode?: PermissionMode } = {};
  #modeBeforePlan: PermissionMode | undefined;

  constructor(settings: SettingsApi) {
    this.#settings = settings;
  }

  get model(): string {
    return this.#chosen.model ?? this.#settings.get().model ?? DEFAULT_MODEL;
  }

  set model(model: string) {
    this.#chosen.model = model;
  }

  get effort(): Effort | undefined {
    return 'effort' in this.#chosen ? this.#chosen.effort : this.#settings.get().effort;
  }

  set effort(effort: Effort | undefined) {
    this.#chosen.effort = effort;
  }

  get mode(): PermissionMode {
    return this.#chosen.mode ?? this.#settings.get().permissionMode ?? DEFAULT_MODE;
  }

  set mode(mode: PermissionMode) {
    if (this.mode !== 'read-only') this.#modeBeforePlan = this.mode;
    this.#chosen.mode = mode;
  }

  leavePlanMode(): void {
    if (this.mode === 'read-only') this.mode = this.#modeBeforePlan ?? DEFAULT_MODE;
  }
}
