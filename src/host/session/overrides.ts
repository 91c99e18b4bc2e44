import type { Effort, PermissionMode, SettingsApi } from '../../sdk/index.ts';
import type { ActiveConversation } from '../history/active-conversation.ts';
import { DEFAULT_MODEL } from '../model/index.ts';

const DEFAULT_MODE = 'workspace-write';

/** The model, effort and mode. Each follows the settings until the person chooses another for this session. */
export class SessionOverrides {
  readonly #settings: SettingsApi;
  readonly #conversation: ActiveConversation;
  readonly #givenModel: string | undefined;
  readonly #chosen: { model?: string; effort?: Effort; mode?: PermissionMode } = {};
  #modeBeforePlan: PermissionMode | undefined;

  /** `givenModel` is the one that the session was opened with. It comes before a resumed conversation's own. */
  constructor(settings: SettingsApi, conversation: ActiveConversation, givenModel: string | undefined) {
    this.#settings = settings;
    this.#conversation = conversation;
    this.#givenModel = givenModel;
  }

  get model(): string {
    const chosen = this.#chosen.model ?? this.#givenModel ?? this.#conversation.current.history.chosenModel;
    return chosen ?? this.#settings.get().model ?? DEFAULT_MODEL;
  }

  setModel(model: string): void {
    this.#chosen.model = model;
    this.saveModel();
  }

  /**
   * Keeps the chosen model with the present conversation, for when that is resumed. So it does a given one where providers
   * are involved, since a resume must not send the conversation to another.
   */
  saveModel(): void {
    const conversation = this.#conversation.current;
    const saved = conversation.history.chosenModel;
    const keepsGiven = [this.#givenModel, saved].some((name) => name?.includes('/'));
    const model = this.#chosen.model ?? (keepsGiven ? this.#givenModel : undefined);
    if (model !== undefined && model !== saved) conversation.record({ type: 'model', model });
  }

  get effort(): Effort | undefined {
    return 'effort' in this.#chosen ? this.#chosen.effort : this.#settings.get().effort;
  }

  setEffort(effort: Effort | undefined): void {
    this.#chosen.effort = effort;
  }

  get mode(): PermissionMode {
    return this.#chosen.mode ?? this.#settings.get().permissionMode ?? DEFAULT_MODE;
  }

  setMode(mode: PermissionMode): void {
    if (this.mode !== 'read-only') this.#modeBeforePlan = this.mode;
    this.#chosen.mode = mode;
  }

  leavePlanMode(): void {
    if (this.mode === 'read-only') this.setMode(this.#modeBeforePlan ?? DEFAULT_MODE);
  }
}
